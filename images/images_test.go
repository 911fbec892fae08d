package images

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/build"
	"github.com/docker/docker/client"
	"golang.org/x/sync/errgroup"

	"msp-verify/internal/testtime"
)

func TestTheHostImage(t *testing.T) {
	testtime.Slow(t)
	engine := realEngine(t)
	ownLock(t)
	options := Options{Dockerfile: ownDockerfile(t), Base: hostBase}
	if _, found, err := find(t.Context(), engine, options); found || err != nil || len(engine.names) > 0 {
		t.Fatalf("before the first use: found %t, %v, made %v", found, err, engine.names)
	}
	var got [3]Image
	var group errgroup.Group
	for i := range got {
		group.Go(func() (err error) { got[i], err = Ensure(t.Context(), engine, options); return err })
	}
	must(t, group.Wait())
	made := got[0]

	t.Run("is built once and found again", func(t *testing.T) {
		found, _, err := find(t.Context(), engine, options)
		must(t, err)
		if engine.builds != 1 || got != [3]Image{found, found, found} || found.ID == "" || found.Note != "" {
			t.Errorf("%d builds gave %+v, and Find %+v; want one image", engine.builds, got, found)
		}
		engine.wantNoDrafts(t)
	})
	t.Run("keeps its tag when another build ends later", func(t *testing.T) {
		s, err := newStore(engine, options)
		must(t, err)
		if id, err := s.buildAs(t.Context(), hostBase, made.Tag); id != made.ID || err != nil {
			t.Errorf("got %s, %v; want %s", id, err, made.ID)
		}
		engine.wantNoDrafts(t)
	})
	t.Run("runs what an installer needs", func(t *testing.T) {
		const script = `cd "$(mktemp -d)"; mkdir a; rmdir a; printf abc >f; chmod 600 f; mv f g
			curl -fsS "file://$PWD/g" | sha256sum | awk '{print $1}' | sed -E 's/(.{8}).*/\1/' | tr a-z A-Z | grep .
			find . -name g | wc -l; uname -s | cat; rm g; sh -c 'echo /sandbox/*'`
		const want = "BA7816BF\n1\nLinux\n/sandbox/agent /sandbox/bin /sandbox/evidence /sandbox/home /sandbox/tmp\n"
		if got := engine.shell(t, made.ID, script); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	})
	t.Run("has none of this machine's users or settings", func(t *testing.T) {
		got := engine.shell(t, made.ID, `sed 's/:.*//' /etc/passwd; for f in /home /root /etc/shadow /etc/ssl; do [ ! -e $f ] || echo $f; done`)
		if got != "root\nnobody\n" {
			t.Errorf("got\n%s", got)
		}
	})
	t.Run("serves as a named base, which is known by its content", func(t *testing.T) {
		name := made.Tag + "-base"
		options := Options{Dockerfile: ownDockerfile(t), Base: name}
		must(t, engine.ImageTag(t.Context(), made.ID, name))
		child, err := Ensure(t.Context(), engine, options)
		must(t, err)
		if child.Base != name || child.ID == made.ID {
			t.Errorf("got %+v, want a new image on %s", child, name)
		}
		must(t, engine.ImageTag(t.Context(), child.ID, name))
		if stale, found, err := find(t.Context(), engine, options); found || err != nil {
			t.Errorf("after the base changed: got %+v, %v", stale, err)
		}
	})
}

func TestAFailedBuildSaysWhyAndLeavesNothing(t *testing.T) {
	testtime.Slow(t)
	engine := realEngine(t)
	t.Setenv("TMPDIR", t.TempDir()+"/gone") // nor does the lock stand in the way
	dockerfile := strings.Replace(string(ownDockerfile(t)), " chmod find;", " chmod find rarity;", 1)
	_, err := Ensure(t.Context(), engine, Options{Dockerfile: []byte(dockerfile), Base: hostBase})
	wantError(t, err, "build the sandbox image on host", "the base image has no rarity")
	engine.wantNoDrafts(t)
}

func TestAnInterruptedBuildLeavesNothing(t *testing.T) {
	engine := realEngine(t)
	ownLock(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Ensure(ctx, interrupted{engine, cancel}, Options{Dockerfile: ownDockerfile(t), Base: hostBase})
	if !errors.Is(err, context.Canceled) || engine.builds != 1 {
		t.Errorf("got %v after %d builds, want the context's error after one", err, engine.builds)
	}
	engine.wantNoDrafts(t)
}

// interrupted cancels once the base has been imported.
type interrupted struct {
	*watched
	cancel func()
}

func (i interrupted) ImageBuild(ctx context.Context, files io.Reader, o build.ImageBuildOptions) (build.ImageBuildResponse, error) {
	i.cancel()
	return i.watched.ImageBuild(ctx, files, o)
}

func TestEachInputChangesTheTag(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for _, o := range []Options{
		{Dockerfile: []byte("a"), Arch: "amd64"}, {Dockerfile: []byte("b"), Arch: "amd64"}, {Dockerfile: []byte("a"), Arch: "arm64"},
	} {
		s, err := newStore(nil, o)
		must(t, err)
		tag, err := s.tag(t.Context(), defaultBase)
		if err != nil || seen[tag] {
			t.Errorf("%+v: got %s, %v; want a tag of its own", o, tag, err)
		}
		seen[tag] = true
	}
}

func TestBadOptions(t *testing.T) {
	t.Parallel()
	for want, o := range map[string]Options{
		"no Dockerfile":               {},
		"give a name such as":         {Dockerfile: []byte("a"), Base: "Not An Image"},
		"needs a linux/other machine": {Dockerfile: []byte("a"), Base: hostBase, Arch: "other"},
	} {
		_, err := Ensure(t.Context(), nil, o)
		wantError(t, err, want)
	}
}

func BenchmarkEnsureHit(b *testing.B) {
	engine, options := realEngine(b), Options{Dockerfile: ownDockerfile(b), Base: hostBase}
	_, err := Ensure(b.Context(), engine, options)
	must(b, err)
	for b.Loop() {
		_, err := Ensure(b.Context(), engine, options)
		must(b, err)
	}
}

// find returns the image that Ensure would, if the engine has it. It changes nothing.
func find(ctx context.Context, cli client.ImageAPIClient, o Options) (Image, bool, error) {
	s, err := newStore(cli, o)
	if err != nil {
		return Image{}, false, err
	}
	return s.find(ctx)
}
