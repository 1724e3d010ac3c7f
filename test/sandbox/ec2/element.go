package ec2

import (
	"crypto/rand"
	"encoding/xml"
	"io"
	"slices"
	"strings"
)

// Element is any XML element, so that a reply can be edited and keep the fields that are unknown here.
type Element struct {
	XMLName  xml.Name
	Content  string     `xml:",chardata"`
	Children []*Element `xml:",any"`
}

// All returns the elements at a path such as "reservationSet/item".
func (e *Element) All(path string) (found []*Element) {
	name, rest, isDeeper := strings.Cut(path, "/")
	for _, child := range e.Children {
		if child.XMLName.Local != name {
			continue
		}
		if isDeeper {
			found = append(found, child.All(rest)...)
		} else {
			found = append(found, child)
		}
	}
	return found
}

// Texts returns the content of each element at a path.
func (e *Element) Texts(path string) (texts []string) {
	for _, found := range e.All(path) {
		texts = append(texts, found.Content)
	}
	return texts
}

// Text is the first of Texts, or empty.
func (e *Element) Text(path string) string { return append(e.Texts(path), "")[0] }

// at returns the first element at a path, which it creates if need be.
func (e *Element) at(path string) *Element {
	for name := range strings.SplitSeq(path, "/") {
		if len(e.All(name)) == 0 {
			e.Children = append(e.Children, &Element{XMLName: xml.Name{Local: name}})
		}
		e = e.All(name)[0]
	}
	return e
}

func (e *Element) set(path, text string) { e.at(path).Content = text }

func (e *Element) removeIf(test func(child *Element) bool) {
	e.Children = slices.DeleteFunc(e.Children, test)
}

func (e *Element) remove(names ...string) {
	e.removeIf(func(child *Element) bool { return slices.Contains(names, child.XMLName.Local) })
}

// clone leaves the namespace to the root, since Go would repeat it on every element.
func (e *Element) clone() *Element {
	copied := &Element{XMLName: e.XMLName, Content: e.Content}
	for _, child := range e.Children {
		child = child.clone()
		child.XMLName.Space = ""
		copied.Children = append(copied.Children, child)
	}
	return copied
}

func (e *Element) write(w io.Writer) error {
	root := e.clone()
	// As an attribute, or Go would take the namespace back on each child.
	start := xml.StartElement{Name: xml.Name{Local: root.XMLName.Local}}
	if root.XMLName.Space != "" {
		start.Attr = []xml.Attr{{Name: xml.Name{Local: "xmlns"}, Value: root.XMLName.Space}}
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	return xml.NewEncoder(w).EncodeElement(root, start)
}

func (e *Error) document() *Element {
	root := &Element{XMLName: xml.Name{Local: "Response"}}
	root.set("Errors/Error/Code", e.Code)
	root.set("Errors/Error/Message", e.Message)
	root.set("RequestID", rand.Text())
	return root
}
