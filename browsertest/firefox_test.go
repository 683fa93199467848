package browsertest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// firefox speaks Marionette, Firefox's own protocol: JSON arrays, each after its length and a colon.
type firefox struct {
	*testing.T
	conn   net.Conn
	reader *bufio.Reader
}

// preferences keep Firefox offline, and let it pick a free port for Marionette.
const preferences = `user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
`

func startFirefox(t *testing.T) *firefox {
	program, err := exec.LookPath(cmp.Or(os.Getenv("FIREFOX"), "firefox-esr"))
	if err != nil {
		t.Fatalf("%v; install firefox-esr, or name another Firefox in $FIREFOX", err)
	}
	profile := constructed(t, map[string]string{"user.js": preferences})
	browser := exec.Command(program, "--headless", "--marionette", "--no-remote", "--profile", profile, "about:blank")
	browser.Env = append(os.Environ(), "HOME="+profile)
	if err := browser.Start(); err != nil {
		t.Fatal(err)
	}
	f := &firefox{T: t}
	t.Cleanup(func() {
		if f.conn != nil {
			f.send("Marionette:Quit", struct{}{})
		}
		defer time.AfterFunc(patience, func() { _ = browser.Process.Kill() }).Stop()
		_ = browser.Wait()
	})
	for deadline := time.Now().Add(3 * patience); f.conn == nil; time.Sleep(100 * time.Millisecond) {
		port, err := os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		if err == nil {
			f.conn, err = net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
		}
		if err != nil && time.Now().After(deadline) {
			t.Fatalf("Firefox did not start: %v", err)
		}
	}
	_ = f.conn.SetDeadline(time.Now().Add(5 * patience))
	f.reader = bufio.NewReader(f.conn)
	f.receive() // its greeting
	f.call("WebDriver:NewSession", struct{}{})
	return f
}

func (f *firefox) send(command string, parameters any) {
	message, _ := json.Marshal([]any{0, 1, command, parameters})
	_, _ = fmt.Fprintf(f.conn, "%d:%s", len(message), message) // a failure shows in receive
}

func (f *firefox) receive() []byte {
	f.Helper()
	var length int
	_, errLength := fmt.Fscanf(f.reader, "%d:", &length)
	message := make([]byte, length)
	_, errMessage := io.ReadFull(f.reader, message)
	if err := cmp.Or(errLength, errMessage); err != nil {
		f.Fatal(err)
	}
	return message
}

func (f *firefox) call(command string, parameters any) string {
	f.Helper()
	f.send(command, parameters)
	var reply [4]json.RawMessage // its type, its id, an error and a result
	if err := json.Unmarshal(f.receive(), &reply); err != nil || string(reply[2]) != "null" {
		f.Fatalf("%s: %v %s", command, err, reply[2])
	}
	return string(reply[3])
}

// waitFor runs a script until what it returns holds want.
func (f *firefox) waitFor(script, want string) {
	f.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		got := f.call("WebDriver:ExecuteScript", map[string]any{"script": prelude + script, "args": []any{}, "sandbox": nil})
		if strings.Contains(got, want) {
			return
		}
		if time.Now().After(deadline) {
			f.Fatalf("%s gives %s, want %q", script, got, want)
		}
	}
}

func TestFirefox(t *testing.T) {
	url := report(t, dumps+"cpu-sharded")
	f := startFirefox(t)
	f.call("WebDriver:Navigate", map[string]string{"url": url})
	f.waitFor(`window.errors = []; addEventListener("error", (e) => errors.push(e.message)); return $("#view").innerText`, "dce -40")
	f.waitFor("return "+visitEverything, "xladump graph")
	f.waitFor(`$("#tab-cost").click(); return "drawn: " + ($(".bar").offsetWidth > 500)`, "drawn: true")
	f.waitFor(`$("#tab-passes").click(); $('.tree [data-step="33"]').click(); return $("#step h1").innerText`, "0032 fusion")
	// In a window this narrow, the inspector would take the chart's place.
	f.waitFor(`document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "Escape", bubbles: true})); return $("#inspector").hidden`, "true")
	f.waitFor(`return "drawn: " + ($(".chart .curve")?.getBBox().width > 300)`, "drawn: true")
	for range 3 {
		f.call("WebDriver:Back", struct{}{})
	}
	f.waitFor("return document.title", "Cost · jit_train_step")
	f.waitFor(`return "errors: [" + errors + "]"`, "errors: []")

	f.call("WebDriver:Navigate", map[string]string{"url": report(t, dumps+"h100-train") + "#tab=collectives"})
	f.waitFor(`return "drawn: " + ($("#schedule .work .busy")?.getBBox().width > 300)`, "drawn: true")
	f.waitFor(`$$(".zooms button").at(-1).click(); return $(".told").innerText`, "keeps the device waiting")
}
