package server

import (
	"errors"
	"fmt"
	"net"
)

// port is an address that a flag has given.
type port struct {
	flag string
	// addr has the number that was picked for port 0, once there is a listener.
	addr     *net.TCPAddr
	listener net.Listener
}

// ports are where a server listens. Its http may be nil.
type ports struct{ postgres, http *port }

func resolvePorts(config Config) (p ports, err error) {
	p.postgres, err = resolvePort("--listen", config.Listen)
	if err == nil && config.HTTP != "" {
		p.http, err = resolvePort("--http", config.HTTP)
	}
	return p, err
}

func resolvePort(flag, address string) (*port, error) {
	addr, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s takes HOST:PORT: %w", flag, err)
	}
	return &port{flag: flag, addr: addr}, nil
}

func (p ports) all() []*port {
	if p.http == nil {
		return []*port{p.postgres}
	}
	return []*port{p.postgres, p.http}
}

// exposed returns a port that is beyond loopback, or nil.
func (p ports) exposed() *port {
	for _, port := range p.all() {
		if !port.addr.IP.IsLoopback() {
			return port
		}
	}
	return nil
}

// mayListen refuses to go beyond loopback until the superuser has a password.
func (p ports) mayListen(protected bool) error {
	if port := p.exposed(); port != nil && !protected {
		return fmt.Errorf("%s: %s is not a loopback address, and the superuser has no password: set EDDY_PASSWORD, or use 127.0.0.1:%d",
			port.flag, port.addr, port.addr.Port)
	}
	return nil
}

// listen opens all of the ports, or none.
func (p ports) listen(listenTCP func(*net.TCPAddr) (net.Listener, error)) error {
	for _, port := range p.all() {
		listener, err := listenTCP(port.addr)
		if err != nil {
			return errors.Join(fmt.Errorf("%s: %w", port.flag, err), p.close())
		}
		port.listener = listener
		port.addr = listener.Addr().(*net.TCPAddr)
	}
	return nil
}

func (p ports) close() (err error) {
	for _, port := range p.all() {
		if port.listener != nil {
			err = errors.Join(err, port.listener.Close())
		}
	}
	return err
}
