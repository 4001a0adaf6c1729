package halve

func integerVector[T any](_, _ []byte, _ run) int { return 0 }

func floatVector(_ *floats, _, _ []byte, _ run) int { return 0 }
