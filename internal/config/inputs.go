package config

import "slices"

// Name is the path from which the config was read.
func (f *File) Name() string { return f.name }

// WithInputsOf gives the config as it would be under the inputs and flags that override another.
func (f *File) WithInputsOf(other *File) *File {
	changed := *f
	changed.top = slices.Clone(f.top)
	for _, a := range other.top {
		if a.at == (Position{}) { // only an override has no line
			changed.top = append(changed.top, a)
		}
	}
	return &changed
}
