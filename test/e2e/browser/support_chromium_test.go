package browser

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/cdp"

	"troupe/test/sandbox/network"
	"troupe/test/sandbox/poll"
	"troupe/test/sandbox/process"
	. "troupe/test/sandbox/sandboxtest"
)

// chromium is the one browser that all tests share. It aborts its requests whenever a link or an address
// appears, as one does with each Pod and load balancer, so it has a network namespace of its own.
type chromium struct {
	*rod.Browser
	network *network.PodNetwork
}

var (
	sharedChromium = sync.OnceValues(startChromium)
	stopChromium   = func() {}
)

func startChromium() (c chromium, err error) {
	if c.network, err = network.NewUnplugged(); err != nil {
		return c, err
	}
	profile, err := os.MkdirTemp("", "troupe-chromium-")
	if err != nil {
		return c, err
	}
	stopChromium = func() { _ = os.RemoveAll(profile) }
	var running *process.Process
	if err := c.network.Within(func() (err error) {
		running, err = process.Logs(profile).Start("chromium", chromiumCommand(profile))
		return err
	}); err != nil {
		return c, errors.Join(err, errors.New("scripts/packages.sh test installs it"))
	}
	stopChromium = func() {
		running.Stop(5 * time.Second)
		_ = os.RemoveAll(profile)
	}
	if err = poll.Until(context.Background(), Patience, func() error { return c.connect(profile) }); err != nil {
		process.Logs(profile).PrintTails(os.Stderr, "chromium", 20)
	}
	return c, err
}

func chromiumCommand(profile string) *exec.Cmd {
	command := exec.Command("chromium", "--headless", "--remote-debugging-port=0", "--user-data-dir="+profile,
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--disable-extensions", "--disable-dev-shm-usage", "--disable-breakpad", "--process-per-site",
		"--disable-background-timer-throttling", "--disable-renderer-backgrounding", "--disable-backgrounding-occluded-windows",
		"--disable-features=InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess")
	if os.Geteuid() == 0 { // As everyone is in the sandbox. Chromium would refuse to start.
		command.Args = append(command.Args, "--no-sandbox")
	}
	command.Env = append(command.Environ(), "HOME="+profile)
	return command
}

func (c *chromium) connect(profile string) error {
	announced, err := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
	if err != nil {
		return err
	}
	port, path, _ := strings.Cut(strings.TrimSpace(string(announced)), "\n")
	socket := &cdp.WebSocket{}
	if err := c.network.Within(func() error {
		return socket.Connect(context.Background(), "ws://127.0.0.1:"+port+path, http.Header{})
	}); err != nil {
		return err
	}
	c.Browser = rod.New().Client(cdp.New().Start(socket)).NoDefaultDevice()
	return c.Connect()
}

// forward leads a port in the browser's network to a console, as kubectl port-forward would. Each port is an
// origin of its own, with its own storage.
func (c chromium) forward(console string) (port net.Listener, err error) {
	if err = c.network.Within(func() (err error) { port, err = net.Listen("tcp", "127.0.0.1:0"); return err }); err == nil {
		go network.Forward(port, network.To(strings.TrimPrefix(console, "http://")))
	}
	return port, err
}
