package ec2

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"troupe/test/sandbox/poll"
	"troupe/test/sandbox/process"
)

// A fixed port is safe in a network namespace of our own.
const (
	motoPort         = "15000"
	motoStartTimeout = 2 * time.Minute
)

// Moto would otherwise build 1,350 images for each region, and search them at each launch.
//
//go:embed images.json
var images []byte

// Moto calls an action in one of moto's regions.
type Moto func(region, action string, parameters Parameters) (*Element, error)

// StartMoto returns once the server has loaded EC2, which takes it some seconds.
func StartMoto(ctx context.Context, program, dir string, logs process.Logs) (Moto, error) {
	imagesFile := filepath.Join(dir, "moto-images.json")
	if err := os.WriteFile(imagesFile, images, 0o600); err != nil {
		return nil, err
	}
	command := exec.Command(program, "--host", "127.0.0.1", "--port", motoPort)
	command.Env = []string{"MOTO_AMIS_PATH=" + imagesFile, "MOTO_ENABLE_AMI_VALIDATION=true", "AWS_EC2_METADATA_DISABLED=true"}
	started, err := logs.Start("moto", command)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(fmt.Errorf("moto exited with status %d", started.Wait())) }()
	return callMoto, poll.Until(ctx, motoStartTimeout, func() error {
		_, err := callMoto(DefaultRegion, "DescribeInstances", nil)
		return err
	})
}

func callMoto(region, action string, parameters Parameters) (*Element, error) {
	return Client{"http://127.0.0.1:" + motoPort, Visitor, region}.Call(action, parameters)
}
