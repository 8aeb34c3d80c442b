package dashboard

// Route is an entry of a route table, so that tests can walk every one.
type Route struct{ Method, Path string }

func exported(routes []route) (all []Route) {
	for _, r := range routes {
		all = append(all, Route{r.method, r.path})
	}
	return all
}

var (
	WorkspaceRoutes = append(exported(viewerRoutes), exported(editorRoutes)...)
	OperatorRoutes  = exported(operatorRoutes)
)
