package main

import (
	"context"

	"troupe/test/sandbox/ec2"
)

// aws is moto behind its layer. A sandbox has it only with --ec2.
type aws struct {
	layer    *ec2.Layer
	endpoint string
	started  chan error
}

// startMoto does not wait, so that moto loads while the API server does.
func (s *sandbox) startMoto(ctx context.Context) error {
	if !s.withEC2 {
		return nil
	}
	program, err := s.checkout.Tool("moto_server")
	if err != nil {
		return err
	}
	s.aws.started = make(chan error, 1)
	go func() { s.aws.started <- s.serveEC2(ctx, program) }()
	return nil
}

func (s *sandbox) serveEC2(ctx context.Context, program string) error {
	moto, err := ec2.StartMoto(ctx, program, s.dir, s.logs)
	if err != nil {
		return err
	}
	s.aws.layer = ec2.New(moto, s.ec2StartTime)
	address, err := serve(s.aws.layer, nil)
	s.aws.endpoint = "http://" + address
	return err
}

func (s *sandbox) waitForMoto(context.Context) error {
	if !s.withEC2 {
		return nil
	}
	return <-s.aws.started
}

func (s *sandbox) awsEnvironment(caller string) []string {
	if !s.withEC2 {
		return nil
	}
	return ec2.Environment(s.aws.endpoint, caller)
}
