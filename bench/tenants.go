package main

func measureTenants(m *measurement) {
	many := m.createEndpoints(m.start().Client, endpointSet{name: "many", routes: m.scaled(40_000), origin: m.hosts.origin})
	few := m.createEndpoints(m.start().Client, endpointSet{name: "few", origin: m.hosts.origin})
	f := figure{name: "Delivered to " + commas(many.routes) + " hosts", baseline: "100 hosts", must: atLeast(0.5)}
	m.compareRates(f, m.standard(many), m.standard(few))
}
