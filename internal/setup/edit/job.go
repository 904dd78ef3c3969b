package edit

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// AddJob adds a job after the others. Its source is one entry of a mapping, with a tab for each level of indentation.
func AddJob(data []byte, source string) ([]byte, error) {
	d, err := read(data)
	if err != nil {
		return nil, err
	}
	jobs, err := d.find("jobs")
	if err != nil {
		return nil, err
	} else if jobs.value.Kind != yaml.MappingNode || len(jobs.value.Content) == 0 {
		return nil, errLayout
	}
	added, old := parse(strings.ReplaceAll(source, "\t", "  ")), jobs.value.Content
	if _, has := lookUp(jobs.value, added.Content[0].Value); has {
		return nil, fmt.Errorf("it has another job named `%s`", added.Content[0].Value)
	}
	if jobs.value.Style&yaml.FlowStyle != 0 {
		return d.prepend(jobs, inFlow(added))
	}
	indent, unit := strings.Repeat(" ", old[0].Column-1), 2
	if body := old[1]; body.Style&yaml.FlowStyle == 0 && len(body.Content) > 0 {
		unit = max(unit, body.Content[0].Column-old[0].Column)
	}
	ending, block := lineBreak.FindString(d.text), ""
	for line := range strings.Lines(strings.ReplaceAll(source, "\t", strings.Repeat(" ", unit))) {
		block += indent + strings.TrimSuffix(line, "\n") + ending
	}
	jobs.value.Content = slices.Concat(old, added.Content)
	end := d.endOfBlock(jobs, indent)
	gap := ending
	if end == len(d.text) && !strings.HasSuffix(d.text, ending) {
		gap += ending
	}
	if edited, err := d.confirm(d.insert(end, gap+block)); err == nil {
		return edited, nil
	}
	// One more line break can change a script that ends the last job. To GitHub the order of jobs means nothing.
	return d.confirm(d.insert(d.lineStart(jobs.key.Line+1), block+ending))
}

// endOfBlock is the offset after the last line that is indented under a key of the top level.
func (d *document) endOfBlock(e entry, indent string) int {
	start := d.lineStart(e.key.Line + 1)
	end := start
	for start < len(d.text) {
		next := len(d.text)
		if at := lineBreak.FindStringIndex(d.text[start:]); at != nil {
			next = start + at[1]
		}
		switch line := d.text[start:next]; {
		case strings.TrimSpace(line) == "":
		case strings.HasPrefix(line, indent):
			end = next
		case !strings.HasPrefix(strings.TrimSpace(line), "#"):
			return end
		}
		start = next
	}
	return end
}

// inFlow writes a mapping's entries on one line, without the braces around them.
func inFlow(mapping *yaml.Node) string {
	var restyle func(n *yaml.Node)
	restyle = func(n *yaml.Node) {
		n.HeadComment, n.LineComment, n.Style = "", "", yaml.FlowStyle
		if strings.Contains(n.Value, "\n") {
			n.Style = yaml.DoubleQuotedStyle
		}
		for _, child := range n.Content {
			restyle(child)
		}
	}
	restyle(mapping)
	text, _ := yaml.Marshal(mapping) // what was parsed can be written
	return strings.TrimSuffix(strings.TrimPrefix(string(text), "{"), "}\n")
}

// Needs has a job wait for some more.
func Needs(data []byte, job string, others []string) ([]byte, error) {
	for _, other := range slices.Backward(others) {
		d, err := read(data)
		if err != nil {
			return nil, err
		}
		body, err := d.find("jobs", job)
		if err != nil {
			return nil, err
		}
		if _, has := lookUp(body.value, "needs"); has {
			needs, shared := d.find("jobs", job, "needs")
			if err = shared; err == nil {
				data, err = d.addItem(needs, Scalar(other))
			}
		} else {
			data, err = d.prepend(body, "needs: ["+Scalar(other)+"]")
		}
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}

var plain = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

// Scalar writes a text as YAML, with quotes only where it needs them. Go's quoting is a subset of YAML's.
func Scalar(text string) string {
	if plain.MatchString(text) && parse(text).Tag == "!!str" {
		return text
	}
	return strconv.Quote(text)
}
