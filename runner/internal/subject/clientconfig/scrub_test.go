package clientconfig

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func words(t *testing.T, line string) []string {
	t.Helper()
	all, ok := split(line)
	if !ok {
		t.Fatalf("cannot split %s", line)
	}
	return all
}

func TestScrubKeepsWhatIsPlain(t *testing.T) {
	for _, line := range []string{
		"npx -y @modelcontextprotocol/server-sequential-thinking@2025.7.1",
		"npx -y @upstash/context7-mcp@latest --transport stdio --port 3000",
		"npx -p acme-tools@^1.2 acme-mcp --read-only --toolsets=repos,pull_requests",
		"uvx awslabs.aws-documentation-mcp-server@latest --log-level DEBUG",
		"uvx --python 3.12 --with mcp[cli]>=1.9 mcp-neo4j-cypher==0.2.1",
		"uvx --from git+https://code.example/AcmeInnovations/acme-mcp-server.git acme-mcp-server",
		"uv --directory /srv/acme_mcp run src/main.py",
		"python3 -u -m acme_mcp.server --timeout 30s",
		`node --no-warnings "/Users/Shared/My Projects/acmeServer/dist/index.js" ./data`,
		"/opt/.nvm/versions/node/v20.11.0/bin/node build/index.js",
		`C:\Tools\acme\server.exe -transport stdio`,
		"docker run -i --rm -u 1000 -p 80:80 -e ACME_TOKEN -e ACME_READ_ONLY=1 -v /srv/data:/data:ro images.example/acme/acme-mcp-server:v1.2.3 stdio",
		"docker run --mount type=bind,src=/srv,dst=/data acme/mcp@sha256:" + strings.Repeat("3f", 32),
		"acme --auth-mode oauth --max-tokens 4000 --host 127.0.0.1 --oauth --verbose",
		"acme --key {{uuid}} --url {{vendor}}/api {{folder}}",
	} {
		if diff := cmp.Diff(Scrub(words(t, line)), words(t, line)); diff != "" {
			t.Errorf("%s (-got +want):\n%s", line, diff)
		}
	}
}

func TestScrubReplaces(t *testing.T) {
	t.Setenv("ACME_TOKEN", "fromcaller")
	for line, want := range map[string]string{
		"acme --token word --api-key=word -p word --pin 1234 password word": "acme --token {{secret}} --api-key={{secret}} -p {{secret}} --pin {{secret}} password {{secret}}",
		"acme --token -word stdio":                                                     "acme --token {{secret}} stdio",
		"acme hunter2 correct-horse-battery-staple admin:word":                         "acme {{secret}} {{secret}} {{secret}}",
		"acme xoxp-1-2-abcdefgh ghp_abcdefghij":                                        "acme xoxp-{{secret}} ghp_{{secret}}",
		"acme 123e4567-e89b-42d3-a456-426614174000 eyJhb.eyJzd.c2ln 00ff00ff00ff00ff":  "acme {{uuid}} {{jwt}} {{hex}}",
		`acme --header "Authorization: Bearer word" -H X-Team:word`:                    `acme --header "Authorization: Bearer {{secret}}" -H X-Team:{{secret}}`,
		"acme --token ${ACME_TOKEN} ${env:ACME_URL}/api ${HOME}/notes ${LEVEL:-info}":  "acme --token {{secret}} {{vendor}}/api {{folder}}/notes info",
		"acme --url=https://u:p@acme.example/api/v2?key=k --host acme.example":         "acme --url={{vendor}}/api/v2 --host {{vendor}}",
		"acme https://acme.example/hooks/T0A1B2C3/x https://u:p/word@acme.example/a":   "acme {{vendor}} {{vendor}}",
		"acme postgres://u:p@db.example:5432/shop redis://cache sqlite:///srv/a.db":    "acme postgres://user:{{secret}}@host.invalid:5432/shop redis://host.invalid sqlite:///srv/a.db",
		"docker run -e A_KEY=word --env A_URL=https://a.example --env=A_PASS=word img": "docker run -e A_KEY={{secret}} --env A_URL={{vendor}} --env=A_PASS={{secret}} img",
		"env A_KEY=word java -Dacme.password=word -jar a.jar":                          "env A_KEY={{secret}} java -Dacme.password={{secret}} -jar a.jar",
		"uvx --from git+https://u:word@code.example/a/b b":                             "uvx --from git+https://code.example/a/b b",
		`acme --config '{"apiKey":"word","debug":true,"auth":{"n":7},"size":5}'`:       `acme --config '{"apiKey":"{{secret}}","debug":true,"auth":{"n":"{{secret}}"},"size":5}'`,
		`bash -lc "cd /srv && A_KEY=word node a.js --token 'two words'"`:               `bash -lc "cd /srv && A_KEY='{{secret}}' node a.js --token '{{secret}}'"`,
		`sh -c "acme --token two\ words"`:                                              `sh -c {{secret}}`,
	} {
		if diff := cmp.Diff(Scrub(words(t, line)), words(t, want)); diff != "" {
			t.Errorf("%s (-got +want):\n%s", line, diff)
		}
	}
}
