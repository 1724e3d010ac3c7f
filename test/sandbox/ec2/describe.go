package ec2

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const mostFilterValues = 200

var filterValue = regexp.MustCompile(`^Filter\.\d+\.Value`)

// The layer applies these filters itself: moto lacks the one, and has other states for the other.
var ownFilters = map[string]string{"client-token": "clientToken", "instance-state-name": "instanceState/name"}

type filter struct {
	path   string
	values []string
}

func (r *region) describe(parameters Parameters, caller string) (*Element, error) {
	if err := checkDescribe(parameters); err != nil {
		return nil, err
	}
	if parameters["MaxResults"] == "" && parameters["InstanceId.1"] == "" {
		// EC2 then lists all, and moto 100.
		parameters["MaxResults"] = "1000000"
	}
	filters := takeOwnFilters(parameters)
	reply, err := r.moto(r.name, "DescribeInstances", parameters)
	if err != nil {
		return nil, err
	}
	reply.at("reservationSet").removeIf(func(reservation *Element) bool {
		instances := reservation.at("instancesSet")
		instances.removeIf(func(item *Element) bool {
			r.correct(item)
			excludes := func(f filter) bool { return !slices.Contains(f.values, item.Text(f.path)) }
			return r.hides(item.Text("instanceId"), caller) || slices.ContainsFunc(filters, excludes)
		})
		return len(instances.Children) == 0
	})
	return reply, nil
}

func checkDescribe(parameters Parameters) error {
	if len(valuesOf(parameters, filterValue)) > mostFilterValues {
		return refuse("FilterLimitExceeded", "The maximum number of filter values specified on a single call is %d", mostFilterValues)
	}
	if text, isPaged := parameters["MaxResults"]; isPaged {
		if size, _ := strconv.Atoi(text); size < 5 || size > 1000 {
			return refuse("InvalidParameterValue", "Value ( %s ) for parameter maxResults is invalid. Expecting 5 to 1000.", text)
		}
	}
	return nil
}

// takeOwnFilters renumbers the other filters, since moto stops at a gap.
func takeOwnFilters(parameters Parameters) (filters []filter) {
	kept := 0
	for number := 1; ; number++ {
		prefix := filterPrefix(number)
		name, exists := parameters[prefix+"Name"]
		if !exists {
			return filters
		}
		if path, isOwn := ownFilters[name]; isOwn {
			delete(parameters, prefix+"Name")
			filters = append(filters, filter{path, takeValues(parameters, prefix)})
			continue
		}
		kept++
		for name, value := range maps.Clone(parameters) {
			if rest, isPart := strings.CutPrefix(name, prefix); isPart {
				delete(parameters, name)
				parameters[filterPrefix(kept)+rest] = value
			}
		}
	}
}

func filterPrefix(number int) string { return "Filter." + strconv.Itoa(number) + "." }
