package cli

import (
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "troupe/test/sandbox/sandboxtest"
)

var shells = []struct{ name, start, load string }{
	{"bash", "bash --norc -i", "source ./script"},
	{"zsh", "zsh -f -i", "autoload -U compinit; compinit -u -D; source ./script"},
	{"zsh", "zsh -f -i", "fpath=($PWD/functions $fpath); autoload -U compinit; compinit -u -D"},
	{"fish", "fish --no-config --private -i", "source ./script"},
}

// Each line is typed with its tabs, and then run. A stand-in for troupe writes down the words that it gets.
var completions = [][2]string{
	{"pl\t", "plan"},
	{"--vers\t", "--version"},
	{"completion fi\t", "completion,fish"},
	{"plan --recu\t", "plan,--recursive"},
	{"plan --outp\tjs\t", "plan,--output,json"},
	{"plan -o js\t", "plan,-o,json"},
	{"plan --live --output=js\t", "plan,--live,--output,json"},
	{"plan --fallback=au\t", "plan,--fallback,auto"},
	{"start --oci-auth work\t", "start,--oci-auth,workload-identity"},
	{"actors --state quar\t", "actors,--state,quarantined"},
	{"explain http://a.test/ -X DEL\t", "explain,http://a.test/,-X,DELETE"},
	{"plan -f man\tmy\t", "plan,-f,manifests/my site.yaml"},
	{"plan -f a.yaml -f quer\t", "plan,-f,a.yaml,-f,query.yaml"},
	{"plan --kubeconfig=quer\t", "plan,--kubeconfig,query.yaml"},
	{"fallback --proxy-work-dir qu\t", "fallback,--proxy-work-dir,queue"},
	// Neither another command's flag, nor a file where none is meant.
	{"top --recu\t", "top,--recu"},
	{"plan -n quer\t", "plan,-n,quer"},
}

func TestShellsComplete(t *testing.T) {
	// The shells differ on whether a flag gets an equals sign, and a folder a slash.
	alike := strings.NewReplacer("=", ",", "queue/", "queue")
	for _, shell := range shells {
		t.Run(shell.name, func(t *testing.T) {
			script := troupe(t, "", "completion "+shell.name).stdout
			dir := folderWith(t, map[string]string{
				"script": script, "functions/_troupe": script, "manifests/my site.yaml": "", "query.yaml": "", "queue/file": "",
				"bin/troupe": "#!/bin/sh\nIFS=,; echo \"$*\" >>words\n",
			})
			keys, want := shell.load+"\n", ""
			for _, each := range completions {
				keys, want = keys+"troupe "+each[0]+"\n", want+each[1]+"\n"
			}
			on := onTerminal(t, dir, shell.start)
			_, err := io.WriteString(on.keyboard, keys+"exit\n")
			Must(t, err)
			on.finish(t)
			Must(t, Equal("the words", alike.Replace(readFile(t, filepath.Join(dir, "words"))), want))
		})
	}
}

func TestScriptsHaveEveryCommandAndFlag(t *testing.T) {
	_, list, _ := strings.Cut(troupe(t, "", "--help").stdout, "Subcommands:")
	var names []string
	for _, command := range regexp.MustCompile(`(?m)^  ([a-z]+) `).FindAllStringSubmatch(list, -1) {
		names = append(names, command[1])
		for _, flag := range regexp.MustCompile(`(?m)^  (?:-\w,)?--([a-z0-9-]+)`).FindAllStringSubmatch(troupe(t, "", command[1]+" --help").stdout, -1) {
			names = append(names, flag[1])
		}
	}
	Must(t, Contains(strings.Join(names, " "), "explain", "oci-rate-limit"))
	for _, shell := range shells {
		Must(t, Contains(troupe(t, "", "completion "+shell.name).stdout, names...))
	}
}
