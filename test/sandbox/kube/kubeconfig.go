package kube

import (
	"encoding/base64"
	"fmt"
	"os"
)

const kubeconfigTemplate = `apiVersion: v1
kind: Config
current-context: sandbox
clusters:
  - name: sandbox
    cluster:
      server: %s
      certificate-authority-data: %s
users:
  - name: sandbox
    user:
      token: %s
contexts:
  - name: sandbox
    context:
      cluster: sandbox
      user: sandbox
`

// WriteKubeconfig writes a file that needs no other.
func WriteKubeconfig(path, server string, authorityPEM []byte, token string) error {
	text := fmt.Sprintf(kubeconfigTemplate, server, base64.StdEncoding.EncodeToString(authorityPEM), token)
	return os.WriteFile(path, []byte(text), 0o600)
}
