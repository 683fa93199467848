// Package browsertest tests the HTML report in a real Chromium, found on the
// PATH or in $CHROMIUM. It is a module of its own, so that the tests at the
// root need no browser.
package browsertest
