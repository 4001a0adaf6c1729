package cf

import "github.com/zarr/zarr/internal/convention/coding"

// Spelling includes the limits of stored numbers where those stand for other values on each side.
func (Convention) Spelling(a, b coding.Coding) []string {
	names := []string{scaleFactor, addOffset, unsigned, fillValue, missingValue}
	dates := a.Clock != nil && b.Clock != nil
	if dates {
		names = append(names, "units", "calendar", "month_lengths", "leap_year", "leap_month")
	}
	if a.Scale != b.Scale || a.Offset != b.Offset || dates && *a.Clock != *b.Clock {
		names = append(names, "valid_min", "valid_max", "valid_range", "actual_range")
	}
	return names
}
