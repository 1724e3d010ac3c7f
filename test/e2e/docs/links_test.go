package docs

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	. "troupe/test/sandbox/sandboxtest"
)

var (
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

type link struct{ file, anchor string }

// links are the page's relative links, with their files named from the root of the checkout.
func (p page) links() (links []link) {
	for _, target := range captures(linkTarget, codeSpan.ReplaceAllString(p.prose, "")) {
		switch file, anchor, _ := strings.Cut(target, "#"); {
		case file == "":
			links = append(links, link{p.path, anchor})
		case !strings.Contains(file, "://"):
			links = append(links, link{path.Join(path.Dir(p.path), file), anchor})
		}
	}
	return links
}

// anchors are those that GitHub gives the page's headings.
func (p page) anchors() (anchors []string) {
	for _, title := range captures(heading, p.prose) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title), ""), " ", "-"))
	}
	return anchors
}

func TestLinksResolve(t *testing.T) {
	for _, source := range readPages(t) {
		for _, target := range source.links() {
			if _, err := os.Stat(Checkout(t).Path(target.file)); err != nil {
				t.Errorf("%s links to %s, which does not exist", source.path, target.file)
			} else if target.anchor != "" && !slices.Contains(readPage(t, target.file).anchors(), target.anchor) {
				t.Errorf("%s links to #%s, which %s lacks", source.path, target.anchor, target.file)
			}
		}
	}
}

func TestReadmeLinksToEveryPage(t *testing.T) {
	listed := map[string]bool{"README.md": true}
	for _, target := range readPage(t, "README.md").links() {
		listed[target.file] = true
	}
	for _, each := range readPages(t) {
		assert.True(t, listed[each.path], "README.md has no link to %s", each.path)
	}
}

func TestPathsInTheSourceTreeExist(t *testing.T) {
	sourcePath := regexp.MustCompile("(?m)(?:^|[ `])((?:actors|adapters|config|helm|messages|scripts|test)/[\\w./-]*\\w/?)(?:$|[ `])")
	for _, each := range readPages(t) {
		for _, name := range captures(sourcePath, each.prose+strings.Join(each.commandLines(), "\n")) {
			_, err := os.Stat(Checkout(t).Path(name))
			_, errInTests := os.Stat(Checkout(t).Path("test/" + name))
			_, errOfSuite := os.Stat(Checkout(t).Path("test/" + name + "_test.cpp"))
			assert.True(t, err == nil || errInTests == nil || errOfSuite == nil, "%s names %s, which does not exist", each.path, name)
		}
	}
}
