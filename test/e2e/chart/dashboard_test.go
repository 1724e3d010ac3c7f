package chart

import (
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	. "troupe/test/sandbox/sandboxtest"
)

const withDashboard = "grafanaDashboard: {enabled: true}\n"

type dashboard struct {
	Panels     []panel
	Templating struct {
		List []struct {
			Name, Type, Query string
			Datasource        datasource
		}
	}
}

type panel struct {
	ID                       int
	Type, Title, Description string
	Datasource               datasource
	GridPos                  struct{ X, Y, W, H int }
	Targets                  []struct{ Expr, LegendFormat string }
}

type datasource struct{ UID string }

func (p panel) area() image.Rectangle {
	return image.Rect(0, 0, p.GridPos.W, p.GridPos.H).Add(image.Pt(p.GridPos.X, p.GridPos.Y))
}

func renderDashboard(t *testing.T, values string) (board dashboard) {
	t.Helper()
	files := only[corev1.ConfigMap](t, render(t, withDashboard+values), "ConfigMap").Data
	names := slices.Collect(maps.Keys(files))
	Must(t, Expect(len(names) == 1 && strings.HasSuffix(names[0], ".json"), "the ConfigMap has the files %v", names))
	Must(t, json.Unmarshal([]byte(files[names[0]]), &board))
	return board
}

// queries gives those of the variables and the panels, filled in as Grafana would.
func (d dashboard) queries() (queries []query) {
	values := []string{"$__rate_interval", "1m"}
	for _, variable := range d.Templating.List {
		if variable.Type == "query" {
			values = append(values, "$"+variable.Name, ".*")
			expr := captures(`^label_values\((.*), \w+\)$`, variable.Query)
			queries = append(queries, query{variable.Name, strings.Join(expr, ""), captures(`(\w+)\)$`, variable.Query)})
		}
	}
	for _, panel := range d.Panels {
		for _, target := range panel.Targets {
			expr := strings.NewReplacer(values...).Replace(target.Expr)
			queries = append(queries, query{panel.Title, expr, captures(`{{(\w+)}}`, target.LegendFormat)})
		}
	}
	return queries
}

func TestSidecarFindsTheDashboard(t *testing.T) {
	byDefault := only[corev1.ConfigMap](t, render(t, withDashboard), "ConfigMap")
	Must(t, Equal("label and namespace", []string{byDefault.Labels["grafana_dashboard"], byDefault.Namespace}, []string{"1", "troupe-system"}))

	moved := only[corev1.ConfigMap](t, render(t, `
grafanaDashboard: {enabled: true, namespace: grafana, labels: {team: edge}, annotations: {grafana_folder: Ingress}}`), "ConfigMap")
	Must(t, Equal("the given values", []string{moved.Namespace, moved.Labels["team"], moved.Annotations["grafana_folder"]}, []string{"grafana", "edge", "Ingress"}))
}

func TestDashboardQueriesParse(t *testing.T) {
	var rules []map[string]string
	for index, each := range renderDashboard(t, "").queries() {
		Must(t, Expect(!strings.Contains(each.expr, "$"), "%s uses a variable that the dashboard lacks: %s", each.owner, each.expr))
		rules = append(rules, map[string]string{"record": fmt.Sprint("query", index), "expr": each.expr})
	}
	file, err := json.Marshal(map[string]any{"groups": []any{map[string]any{"name": "dashboard", "rules": rules}}})
	Must(t, err)
	Must(t, Expect(len(rules) > 0, "the dashboard has no query"))
	Must(t, Contains(run(t, "promtool", "check", "rules", writeFile(t, t.TempDir(), "rules.json", string(file))), fmt.Sprint(len(rules), " rules found")))
}

func TestPanelsUseTheChosenDatasourceAndDoNotOverlap(t *testing.T) {
	board := renderDashboard(t, "")
	chooser := board.Templating.List[0]
	Must(t, Equal("the first variable", []string{chooser.Type, chooser.Query}, []string{"datasource", "prometheus"}))
	chosen := datasource{"${" + chooser.Name + "}"}
	for _, variable := range board.Templating.List[1:] {
		Must(t, Equal("the datasource of "+variable.Name, variable.Datasource, chosen))
	}
	for index, each := range board.Panels {
		if each.Type != "row" {
			Must(t, Equal("the datasource of "+each.Title, each.Datasource, chosen))
			Must(t, Expect(len(each.Targets) > 0 && each.Description != "", "%s lacks a query or a description", each.Title))
		}
		Must(t, Expect(each.area().Max.X <= 24, "%s is off the grid", each.Title))
		for _, other := range board.Panels[:index] {
			Must(t, Expect(each.ID != other.ID && !each.area().Overlaps(other.area()), "%s collides with %s", each.Title, other.Title))
		}
	}
}

func TestDashboardHasTheProxysPanelsOnlyWithTheProxy(t *testing.T) {
	Must(t, Contains(fmt.Sprint(renderDashboard(t, "").queries()), `job="troupe-fallback"`))
	without := fmt.Sprint(renderDashboard(t, "fallback: {enabled: false}").queries())
	Must(t, Contains(without, `job="troupe"`))
	Must(t, lacks(without, "fallback"))
}
