package actions

import "slices"

// MayFail reports whether a check of a workflow comes from a job whose failure may leave its run a success.
func (s Set) MayFail(file, check string) bool {
	return slices.ContainsFunc(s.Producers(check, Maybe), func(j *Job) bool {
		tolerant := j.tree.ContinueOnError
		return j.File.Name == file && tolerant != nil && (tolerant.Value || tolerant.Expression != nil)
	})
}
