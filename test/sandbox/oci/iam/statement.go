package iam

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// The kinds of subject.
const (
	anyUser      = "any-user"
	group        = "group"
	dynamicGroup = "dynamic-group"
)

// statement is one line of a policy.
type statement struct {
	subject      string
	groups       []string // By name.
	verb         Verb
	resourceType string
	// The location is an OCID, or else the names that lead down from where the policy is attached.
	compartmentID string
	path          []string
	where         condition
}

var (
	statementSyntax = regexp.MustCompile(`(?i)^allow (?:(any-user)|(group|dynamic-group) (.+?)) to (inspect|read|use|manage) ([a-z0-9-]+)` +
		` in (?:(tenancy)|compartment id (ocid1\.\S+)|compartment (\S+))(?: where (.+))?$`)
	// A group is named by its OCID, or by its name with or without the default identity domain.
	groupSyntax = regexp.MustCompile(`(?i)^(?:id ocid1\.(?:dynamic)?group\.oc1\.\.|'?default'?/)?'?([\w.-]+)'?$`)
)

func parseStatement(text string) (statement, error) {
	parts := statementSyntax.FindStringSubmatch(strings.Join(strings.Fields(text), " "))
	if parts == nil {
		return statement{}, errors.New("it is not Allow SUBJECT to VERB TYPE in LOCATION [where CONDITION]")
	}
	parsed := statement{
		subject:       strings.ToLower(parts[1] + parts[2]),
		verb:          Verb(slices.Index(verbNames, strings.ToLower(parts[4]))),
		resourceType:  strings.ToLower(parts[5]),
		compartmentID: parts[7],
	}
	if parts[6] != "" {
		parsed.compartmentID = TenancyID
	}
	if parts[8] != "" {
		parsed.path = strings.Split(parts[8], ":")
	}
	var groupsErr, whereErr error
	parsed.groups, groupsErr = parseGroups(parts[3])
	parsed.where, whereErr = parseCondition(parts[9])
	return parsed, errors.Join(groupsErr, whereErr)
}

func parseGroups(list string) (names []string, err error) {
	for entry := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		parts := groupSyntax.FindStringSubmatch(strings.TrimSpace(entry))
		if parts == nil {
			return nil, errors.New("a group must be NAME, Default/NAME or id OCID")
		}
		names = append(names, parts[1])
	}
	return names, nil
}
