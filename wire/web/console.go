package web

import (
	"embed"
	"io"
	"net/http"

	"github.com/eddydb/eddy/clients/js"
)

//go:embed console/*.html console/*.css console/*.js console/*.svg
var consoleFiles embed.FS

// consolePolicy lets the page load nothing from elsewhere, and make no markup or script of any text.
const consolePolicy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

func (s *Server) addConsole(routes *http.ServeMux) {
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", consolePolicy)
		http.ServeFileFS(w, r, consoleFiles, "console/index.html")
	})
	routes.Handle("GET /console/{file}", http.FileServerFS(consoleFiles))
	routes.Handle("GET /console/listings/{name}", s.api(s.serveListing))
	routes.HandleFunc("GET /eddy.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		_, _ = io.WriteString(w, js.Module)
	})
}
