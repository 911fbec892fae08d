package clientconfig

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

const (
	lower  = "abcdefghijklmnopqrstuvwxyz"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits = "0123456789"
)

func draw(r *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func drawSecret(r *rand.Rand) string {
	const mixed, hex = lower + upper + digits, digits + "abcdef"
	length := 25 + r.IntN(30)
	kinds := []string{
		draw(r, mixed, 16), draw(r, mixed, length), draw(r, hex, 32), draw(r, lower, length), draw(r, lower+digits, length),
		draw(r, upper+"234567", 32), draw(r, digits, 12), draw(r, mixed+"-_", length), draw(r, mixed+"+/", length) + "=",
		"/" + draw(r, mixed+"+/", length), "-" + draw(r, mixed+"-_", length), draw(r, mixed+"!@#$%^&*()=:;,.?/ ", length),
		"xoxb-" + draw(r, digits, 11) + "-" + draw(r, mixed, 24), "eyJ" + draw(r, mixed, 20) + "." + draw(r, mixed, 30) + "." + draw(r, mixed, 30),
		strings.Join([]string{draw(r, hex, 8), draw(r, hex, 4), draw(r, hex, 4), draw(r, hex, 4), draw(r, hex, 12)}, "-"),
	}
	return kinds[r.IntN(len(kinds))]
}

// placements gives entries with a § wherever a file can hold a value.
func placements() (entries []string) {
	for _, value := range []string{
		`§`, `Bearer §`, `Authorization: Basic §`, `user:§`, `a,§`, `NAME=§`, `§=a`, `--name=§`, `--§`, `-p§`, `/srv/§/a.js`, `./§`, `/a:/§`, `@acme/§`, `acme@§`,
		`https://a.example/§`, `https://a.example/a?k=§`, `https://a.example/#§`, `https://§@a.example/`, `https://u:§@a.example/`, `https://§.a.example/`,
		`postgres://u:§@h/db`, `postgres://§@h/db`, `mongodb+srv://h/db?password=§`, `§://h`, `file:///§`, `git+https://§@a.example/a`, `git+https://a.example/§`,
		`Server=h;Password=§`, `${NAME:-§}`, `${§}`, `${A_URL}/§`, `{{vendor}}/§`, `${workspaceFolder}/§`, `{\"a\":[{\"b\":\"§\"}]}`, `{\"§\":1}`, `{\"a\":§}`, `a §`,
	} {
		for _, entry := range []string{
			`{"command":"acme","args":["¶"]}`, `{"command":"npx","args":["-y","¶"]}`, `{"command":"acme","args":["--name","¶"]}`,
			`{"command":"docker","args":["run","-e","¶","img"]}`, `{"command":"sh","args":["-c","acme ¶"]}`, `{"command":"cmd","args":["/c","acme ¶"]}`,
			`{"command":"acme ¶"}`, `{"command":"¶"}`, `{"command":"acme","cwd":"¶"}`, `{"command":"acme","envFile":"¶"}`,
			`{"command":"acme","env":{"A":"¶","A_URL":"¶","A_KEY":"¶","A_DIR":"¶","PATH":"¶"}}`, `{"command":"acme","env":{"¶":"a"}}`,
			`{"url":"¶","headers":{"A":"¶"}}`, `{"command":"npx","args":["mcp-remote","¶"]}`, `{"command":"acme","args":"¶"}`, `"¶"`, `{"command":¶}`,
		} {
			entries = append(entries, strings.ReplaceAll(entry, "¶", value))
		}
	}
	return entries
}

func shown(t *testing.T, dir, entry string) string {
	servers, err := Read(save(t, filepath.Join(dir, ".mcp.json"), `{"mcpServers":{"a":`+entry+`}}`))
	return fmt.Sprintf("%v %v", servers, err)
}

func TestRandomSecretsNeverShow(t *testing.T) {
	const window = 10
	r, dir := rand.New(rand.NewPCG(14, 287)), t.TempDir()
	for range 3 {
		for _, entry := range placements() {
			value := drawSecret(r)
			got := shown(t, dir, strings.ReplaceAll(entry, "§", value))
			for i := range len(value) - window + 1 {
				if strings.Contains(got, value[i:i+window]) {
					t.Errorf("%s shows %q: %s", entry, value, got)
					break
				}
			}
		}
	}
}

func TestWordsNeverShowUnderACredentialsName(t *testing.T) {
	r, dir := rand.New(rand.NewPCG(14, 287)), t.TempDir()
	for _, name := range []string{"token", "api-key", "apikey", "clientSecret", "PGPASSWORD", "db_pass", "pat", "auth", "cookie", "username"} {
		for _, rest := range []string{
			`"args":["--¶","§"]`, `"args":["--¶=§"]`, `"args":["-e","¶=§"]`, `"env":{"¶":"§"}`, `"env":{"¶":"${A:-§}"}`, `"env":{"¶":"/§"}`,
			`"env":{"¶":"https://a.example/§"}`, `"env":{"A":"{\"¶\":{\"a\":[\"§\"]}}"}`, `"args":["--header","X-¶: §"]`,
		} {
			value := draw(r, lower, 8)
			entry := `{"command":"acme",` + strings.NewReplacer("¶", name, "§", value).Replace(rest) + `}`
			if got := shown(t, dir, entry); strings.Contains(got, value) || !strings.Contains(got, "[acme") {
				t.Errorf("%s gives %s", entry, got)
			}
		}
	}
}
