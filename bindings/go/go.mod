module pitchcopy

go 1.22
