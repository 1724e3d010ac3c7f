package docs

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	// A command starts a line, or follows a prompt, a pipe or a parenthesis.
	troupeCommand = regexp.MustCompile(`(?:^|[$|(&] ?)(?:build/)?troupe ([^|)#&>]+)`)
	makeCommand   = regexp.MustCompile(`(?:^|& )make((?: [a-z-]+)+)`)
	flagName      = regexp.MustCompile(`(?:^|[\s,\[])(--?[a-zA-Z][a-z0-9-]*)`)
)

// commandLines are the lines of the page's shell blocks, and its code spans.
func (p page) commandLines() []string {
	lines := captures(codeSpan, p.prose)
	for _, example := range p.blocks {
		if example.language == "sh" || example.language == "console" {
			lines = append(lines, strings.Split(strings.ReplaceAll(example.text, "\\\n", " "), "\n")...)
		}
	}
	return lines
}

// subcommands reads the names that `troupe --help` lists.
func subcommands(t *testing.T) []string {
	help, _ := troupe(t, "", "--help")
	names := captures(regexp.MustCompile(`(?m)^  ([a-z]+)  +\S`), help)
	require.Contains(t, names, "plan", help)
	return names
}

// Only the help is run, since a command as it stands may call a cloud.
func TestCommandsAndFlagsExist(t *testing.T) {
	rootHelp, _ := troupe(t, "", "--help")
	flagsOf := map[string][]string{"": captures(flagName, rootHelp)}
	for _, name := range subcommands(t) {
		help, _ := troupe(t, "", name, "--help")
		flagsOf[name] = captures(flagName, help)
	}
	for _, each := range readPages(t) {
		for _, line := range each.commandLines() {
			for _, args := range captures(troupeCommand, line) {
				name, _, _ := strings.Cut(args, " ")
				if strings.HasPrefix(name, "-") {
					name = ""
				}
				flags, exists := flagsOf[name]
				assert.True(t, exists, "%s: %s: there is no command %s", each.path, line, name)
				for _, flag := range captures(flagName, args) {
					assert.True(t, slices.Contains(flags, flag), "%s: %s: there is no flag %s", each.path, line, flag)
				}
			}
		}
	}
}

func TestMakeTargetsExist(t *testing.T) {
	targets := captures(regexp.MustCompile(`(?m)^([a-z-]+):`), readFile(t, "Makefile"))
	for _, each := range readPages(t) {
		for _, line := range each.commandLines() {
			for target := range strings.FieldsSeq(strings.Join(captures(makeCommand, line), " ")) {
				assert.True(t, slices.Contains(targets, target), "%s: %s: there is no target %s", each.path, line, target)
			}
		}
	}
}
