package sample

import "math"

// Angles are in radians.
const degree = math.Pi / 180

// temperature returns the series at one place. It is warmest below the sun, and
// waves travel along two currents. Land has no value.
func temperature(lat, lon float64) func(day int) float64 {
	if isLand(lat, lon) {
		return func(int) float64 { return math.NaN() }
	}
	current := bell(math.Abs(lat)-42*degree, 24*degree)
	local := 1.5*math.Cos(lat)*math.Sin(2*lon) - 6*bell(lat, 7*degree)*bell(lon+115*degree, 45*degree)
	return func(day int) float64 {
		t := float64(day)
		meander := 0.11*math.Sin(6*lon-t/5+5*lat) + 0.05*math.Sin(11*lon+t/8-14*lat)
		return 31*bell(lat-sun(t)/3+meander*current, 48*degree) - 2 + local
	}
}

// precipitation falls in a belt that follows the sun, and in fronts that drift east.
func precipitation(lat, lon float64) func(day int) float64 {
	track, bend := bell(math.Abs(lat)-47*degree, 13*degree), 0.07*math.Sin(3*lon)
	return func(day int) float64 {
		t := float64(day)
		belt := bell(lat-sun(t)/2-bend, 7*degree) * (1.3 + math.Sin(8*lon+t/2))
		front := max(0, math.Sin(5*lon-t/2-9*math.Abs(lat)))
		return math.Round(100*(11*belt+16*front*front*track)) / 100
	}
}

// sun returns the latitude that has the sun overhead.
func sun(day float64) float64 { return -23.4 * degree * math.Cos(2*math.Pi*(day+10)/365) }

// isLand draws continents where a few waves add up to more than the sea level.
func isLand(lat, lon float64) bool {
	height := math.Sin(2*lon-0.6+1.2*math.Sin(3*lat))*math.Cos(2.2*lat-0.5) +
		0.5*math.Sin(3*lon+2)*math.Sin(4*lat+1) +
		0.22*math.Sin(7*lon+3*math.Cos(5*lat)) +
		0.1*math.Sin(15*lon)*math.Cos(17*lat)
	return height*math.Sqrt(math.Cos(lat)) > 0.55
}

func bell(x, width float64) float64 { return math.Exp(-x * x / (width * width)) }
