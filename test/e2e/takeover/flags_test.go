package takeover

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"troupe/test/e2e/support/recording"
	. "troupe/test/sandbox/sandboxtest"
)

func TestTheOldCommandLineWorks(t *testing.T) {
	s := &site{&recording.Site{Fixture: New(t), ID: "none"}}
	c := s.install()
	c.start("--json-logs", "--env", "in-cluster-debug", "-l", "INFO")
	c.env = append(c.env, "APP_JSONLOGS=true")
	c.start("--take-over")
	c.stop()
	log, err := os.ReadFile(c.logs.Path("troupe"))
	s.Must(err)
	s.Must(Expect(len(log) > 0, "nothing was logged"))
	for line := range strings.Lines(string(log)) {
		s.Must(Expect(json.Valid([]byte(line)), "not JSON: %s", line))
	}
}

func TestOldSettingsThatCannotWorkNameTheirReplacement(t *testing.T) {
	for _, each := range []struct{ flag, variable, want string }{
		{flag: "--noop", want: "troupe plan"},
		{flag: "--logs-file=log", want: "stderr"},
		{variable: "APP_GRACEFULSHUTDOWNTIMEOUT=30s", want: "terminationGracePeriodSeconds"},
		{variable: "APP_OCIAPI_NOOP=1", want: "troupe plan"},
		{variable: "APP_FEATURES_RECONCILETCPROUTE=false", want: "APP_FEATURES_RECONCILETCPROUTE"},
		// It is read as Troupe's own setting.
		{variable: "APP_RECONCILE_DRIFT_INTERVAL=often", want: "TROUPE_DRIFT_INTERVAL"},
	} {
		command := exec.Command(Built(t, "troupe"), strings.Fields("start --take-over "+each.flag)...)
		command.Env = append([]string{}, strings.Fields(each.variable)...)
		output, _ := command.CombinedOutput()
		if status := command.ProcessState.ExitCode(); status != 2 || !strings.Contains(string(output), each.want) {
			t.Errorf("%s%s: exit status %d, and %q is wanted in: %s", each.flag, each.variable, status, each.want, output)
		}
	}
}
