// This program must not compile.
package main

import "pitchcopy"

func main() {
	floats := pitchcopy.Slice(make([]float32, 4))
	_ = pitchcopy.Copy(pitchcopy.Slice(make([]int32, 4)), floats)
	_ = pitchcopy.View[*int](floats)
}
