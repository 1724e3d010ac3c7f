// Package docs holds the manual to the product: its links, manifests, commands and reference tables. It needs no sandbox.
package docs

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	. "troupe/test/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { RunUncached(m) }

// page is a Markdown file, split into its fenced blocks and the rest.
type page struct {
	path   string // From the root of the checkout.
	prose  string
	blocks []block
}

type block struct {
	language string
	line     int
	text     string
}

var (
	fence    = regexp.MustCompile("^( *)```(\\w*)")
	codeSpan = regexp.MustCompile("`([^`\n]+)`")
)

func readPages(t *testing.T) (pages []page) {
	root := os.DirFS(Checkout(t).Path("."))
	require.NoError(t, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (path == ".git" || strings.HasPrefix(path, "build") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case filepath.Ext(path) == ".md":
			pages = append(pages, readPage(t, path))
		}
		return nil
	}))
	require.NotEmpty(t, pages)
	return pages
}

func readPage(t *testing.T, path string) page {
	parsed := page{path: path}
	var open *block
	var indent string
	for index, line := range strings.Split(readFile(t, path), "\n") {
		switch marker := fence.FindStringSubmatch(line); {
		case marker != nil && open == nil:
			open, indent = &block{language: marker[2], line: index + 1}, marker[1]
		case marker != nil:
			parsed.blocks, open = append(parsed.blocks, *open), nil
		case open != nil:
			open.text += strings.TrimPrefix(line, indent) + "\n"
		default:
			parsed.prose += line + "\n"
		}
	}
	require.Nil(t, open, "%s has a fence that is not closed", path)
	return parsed
}

func readFile(t *testing.T, path string) string {
	content, err := os.ReadFile(Checkout(t).Path(path))
	require.NoError(t, err)
	return string(content)
}

// captures gives the first group of each match.
func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// troupe runs in the root of the checkout with no environment, and so with neither cluster nor cloud.
func troupe(t *testing.T, stdin string, args ...string) (output string, status int) {
	command := exec.Command(Built(t, "troupe"), args...)
	command.Dir, command.Env, command.Stdin = Checkout(t).Path("."), []string{}, strings.NewReader(stdin)
	combined, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err)
	}
	return string(combined), command.ProcessState.ExitCode()
}
