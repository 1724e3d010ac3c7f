package conformance

func exactPaths(c check) {
	g := c.gateway("same-namespace")
	g.serves("exact-matching")
	g.expect(answers{"/one": v1, "/two": v2, "/": nobody, "/one/example": nobody, "/two/": nobody, "/Two": nobody})
}

func headerMatches(c check) {
	g := c.gateway("same-namespace")
	g.serves("header-matching")
	g.expect(answers{
		"/ Version:one": v1, "/ Version:two": v2,
		"/ Color:blue": v1, "/ Color:green": v1, "/ Color:red": v2, "/ Color:yellow": v2,
		// More headers outrank fewer; between equals, the earlier rule wins.
		"/ Version:two Color:orange": v1, "/ Version:two Color:blue": v2,
		"/ Color:orange": nobody, "/ Color:purple": nobody, "/ Some-Other-Header:one": nobody,
	})
}

func queryMatches(c check) {
	g := c.gateway("same-namespace")
	g.serves("query-param-matching")
	g.expect(answers{
		"/?animal=whale": v1, "/?animal=dolphin": v2, "/?ANIMAL=Whale": v3,
		"/?animal=whale&otherparam=irrelevant": v1, "/?animal=dolphin&color=yellow": v2, "/?animal=dolphin&color=blue": v3,
		"/": nobody, "/?color=blue": nobody, "/?animal=dog": nobody, "/?animal=whaledolphin": nobody,
		// Every part of a match must hold, and any match of a rule will do.
		"/path1?animal=whale": v1, "/?animal=whale version:one": v2, "/path2?animal=whale version:two": v3,
		"/path3?animal=shark": v1, "/path4?animal=kraken version:three": v1,
		"/?animal=shark": nobody, "/path4?animal=kraken": nobody,
		// A path or a header outranks a query.
		"/path5?animal=hydra": v1, "/?animal=hydra version:four": v3,
	})
}
