package dashboard

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"strings"
	"sync"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/i18n"
)

//go:embed templates assets
var files embed.FS

// templates holds one set for each language, parsed when the first page is asked for.
var templates = sync.OnceValue(func() map[domain.Locale]*template.Template {
	sets := map[domain.Locale]*template.Template{}
	for _, locale := range []domain.Locale{domain.English, domain.Portuguese} {
		sets[locale] = template.Must(template.New("").Funcs(formats{i18n.For(locale)}.funcs()).ParseFS(files, "templates/*.html"))
	}
	return sets
})

func (v *visit) text(key string, values ...any) string { return v.words().Text(key, values...) }

// frame is what the layout puts around a page.
type frame struct {
	*visit
	Title   string
	Locale  domain.Locale
	Content template.HTML
}

// render draws the page of that name inside the layout. Nothing is sent unless all of it worked.
func (v *visit) render(page, title string, data any) error {
	locale := v.words().Locale
	var content, whole bytes.Buffer
	if err := templates()[locale].ExecuteTemplate(&content, page+".html", data); err != nil {
		return err
	}
	if err := templates()[locale].ExecuteTemplate(&whole, "layout", frame{v, title, locale, template.HTML(content.String())}); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if v.Refusal != nil {
		v.w.WriteHeader(v.Refusal.status)
	}
	_, _ = whole.WriteTo(v.w) // The visitor may have left.
	return nil
}

type tab struct {
	Address, Label string
	Current        bool
}

func (f frame) tab(address, label string, alsoBelow ...string) tab {
	path, _, _ := strings.Cut(f.Here, "?")
	current := path == address
	for _, below := range alsoBelow {
		current = current || strings.HasPrefix(path, below)
	}
	return tab{address, f.text(label), current}
}

// OperatorTabs lead to the pages that span workspaces.
func (f frame) OperatorTabs() []tab {
	root := f.Dashboard()
	return []tab{
		f.tab(root, "nav.overview"),
		f.tab(root+"/workspaces", "nav.workspaces", root+"/workspaces/", root+"/new-workspace"),
		f.tab(root+"/deliveries", "nav.deliveries"),
		f.tab(root+"/event-types", "nav.event_types"),
		f.tab(root+"/publish", "nav.publish"),
	}
}

// WorkspaceTabs lead to the pages of one workspace.
func (f frame) WorkspaceTabs() []tab {
	base := f.Base()
	tabs := []tab{
		f.tab(base+"/endpoints", "nav.endpoints", base+"/endpoints/", base+"/new-endpoint"),
		f.tab(base+"/deliveries", "nav.deliveries", base+"/deliveries/"),
		f.tab(base+"/event-types", "nav.event_types"),
		f.tab(base+"/verify", "nav.verify"),
	}
	if f.Operator {
		tabs = append(tabs, f.tab(base+"/settings", "nav.settings"))
	}
	return tabs
}

// Asset is a file's address. It changes with the content, so browsers may keep the file for good.
func (v *visit) Asset(name string) (string, error) {
	content, err := files.ReadFile("assets/" + name)
	return fmt.Sprintf("%s/assets/%s?v=%.6x", v.site.prefix, name, sha256.Sum256(content)), err
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	http.ServeFileFS(w, r, files, "assets/"+r.PathValue("name"))
}
