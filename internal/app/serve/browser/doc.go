// Package browser tests the viewer in headless Chromium, against the built command. It
// is a module of its own so that neither chromedp nor node_modules reaches the library.
//
//	go test .                   needs chromium on PATH, or its path in $CHROMIUM
//	go test . -screenshots DIR  also saves what the page looked like
//	npm ci && npm run check     lints and type-checks ../viewer
package browser
