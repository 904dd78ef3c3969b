// Package action holds the tests of what is shipped around the binary: action.yml, the scripts that install and
// release it, and the probe. It also runs the binary under real CI that picks its tests.
package action
