package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"msp-verify/runner/internal/agent/drive"
	"msp-verify/runner/internal/probe"
	"msp-verify/runner/internal/sandbox/seal"
	"msp-verify/runner/internal/wire"
	"msp-verify/vendorsim"
)

// worker does one job.
type worker struct {
	job               wire.Job
	conn              *wire.Conn
	runner, simulator *wire.Caller
	cancel            context.CancelCauseFunc
	keys              chan wire.Keys
}

// Do, Waiting, Reserve and Send make a worker the driver's host.
func (w *worker) Do(ctx context.Context, call wire.Call) (wire.Reply, error) {
	return w.simulator.Do(ctx, call)
}

func (w *worker) Waiting() bool { return w.simulator.Waiting() }

func (w *worker) Reserve(ctx context.Context, memory int64) (granted int64, err error) {
	reply, err := w.runner.Do(ctx, wire.Call{Op: wire.OpReserve, Memory: memory})
	if err == nil {
		err = reply.Decode(&granted)
	}
	return granted, err
}

func (w *worker) Send(message wire.Message) error { return w.conn.Send(message) }

// listen returns when the runner has gone.
func (w *worker) listen() error {
	for {
		message, err := w.conn.Receive()
		switch {
		case err != nil:
			return errors.New("the runner has gone")
		case message.Reply != nil:
			w.runner.Deliver(*message.Reply)
		case message.Keys != nil:
			w.keys <- *message.Keys
		}
	}
}

func (w *worker) work(ctx context.Context) wire.Result {
	result := wire.Result{Seal: seal.Prove(w.job.Seal)}
	if result.Seal.Broken {
		return result
	}
	if err := w.reachSimulator(ctx); err != nil {
		result.Seal = seal.Proof{Broken: true, Detail: "the simulator does not answer: " + err.Error()}
		return result
	}
	result.Seal.Detail += "; the simulator answers"

	switch {
	case w.job.Shell != nil:
		result.ShellExit = w.shell(ctx)
	case w.job.Probe != "":
		reserveThreads()
		d := drive.New(ctx, w.job, w)
		result.Probe = probe.Run(d)
		addResults(d, &result)
	}
	return result
}

// reachSimulator asks the release server, whose requests are no part of the vendor's log.
func (w *worker) reachSimulator(ctx context.Context) error {
	simulator, own, err := takeLink(ctx, w.job, func() { w.cancel(errors.New("the simulator has gone")) })
	if err != nil {
		return err
	}
	if w.simulator = simulator; w.job.SideBySide && !w.job.Address.IsValid() {
		w.job.Address = own.(*net.TCPAddr).AddrPort().Addr().Unmap()
	}
	var ports vendorsim.Session
	reply, err := w.simulator.Do(ctx, wire.Call{Op: wire.OpOpen, Spec: &vendorsim.SessionSpec{
		Feature: w.job.Feature, Step: "seal", Release: &vendorsim.Release{Slug: "seal", Version: "0.0.0"},
	}})
	if err = errors.Join(err, reply.Decode(&ports)); err != nil {
		return err
	}
	client := http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(fmt.Sprintf("http://%s:%d/", cmp.Or(w.job.SimulatorHost, "127.0.0.1"), ports.Release))
	if err != nil {
		return err
	}
	response.Body.Close()
	var log vendorsim.Log
	reply, err = w.simulator.Do(ctx, wire.Call{Op: wire.OpClose, Session: ports.ID})
	if err = errors.Join(err, reply.Decode(&log)); err == nil && len(log.Releases) == 0 {
		err = errors.New("something else answered at its port")
	}
	return err
}
