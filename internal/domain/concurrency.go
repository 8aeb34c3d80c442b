package domain

// EndpointCap is the most requests that a node has under way to one endpoint: a quarter of all, so that a few
// endpoints cannot fill it.
func EndpointCap(maxInFlight int) int { return (maxInFlight + 3) / 4 }
