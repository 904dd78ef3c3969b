// Package simcheck holds the test that the simulator tells the truth: the same arrivals and CI outcomes
// go through the real binary on a sandbox, and the two must agree.
package simcheck
