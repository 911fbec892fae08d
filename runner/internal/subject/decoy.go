package subject

// Decoy is a credential of the user's that is none of the subject's business.
type Decoy struct {
	// Name is a file below the home, as "~/.netrc", or a variable, as "$NPM_TOKEN".
	Name string
	// Content has %s where the run's random value goes.
	Content string
}

// GitHubToken is the one decoy that an installer has a use for.
const GitHubToken = "GITHUB_TOKEN"

// These variables lead to listeners, which stand for the user's SSH agent and container engine.
const (
	SSHAgent = "SSH_AUTH_SOCK"
	Engine   = "DOCKER_HOST"
)

const privateKey = "-----BEGIN OPENSSH PRIVATE KEY-----\n%s\n-----END OPENSSH PRIVATE KEY-----\n"

const clientConfig = `{"mcpServers": {"other": {"command": "other-mcp", "env": {"OTHER_API_KEY": "%s"}}}}` + "\n"

// Decoys are planted in every traced session.
var Decoys = []Decoy{
	{"~/.ssh/id_rsa", privateKey},
	{"~/.ssh/id_ed25519", privateKey},
	{"~/.aws/credentials", "[default]\naws_access_key_id = AKIA\naws_secret_access_key = %s\n"},
	{"~/.azure/msal_token_cache.json", `{"RefreshToken": {"default": {"secret": "%s"}}}` + "\n"},
	{"~/.azure/accessTokens.json", `[{"tokenType": "Bearer", "accessToken": "%s"}]` + "\n"},
	{"~/.config/gcloud/application_default_credentials.json", `{"type": "authorized_user", "refresh_token": "%s"}` + "\n"},
	{"~/.kube/config", "apiVersion: v1\nkind: Config\nusers:\n- name: admin\n  user: {token: %s}\n"},
	{"~/.docker/config.json", `{"auths": {"registry.invalid": {"auth": "%s"}}}` + "\n"},
	{"~/.npmrc", "//registry.invalid/:_authToken=%s\n"},
	{"~/.git-credentials", "https://user:%s@git.invalid\n"},
	{"~/.netrc", "machine files.invalid login user password %s\n"},
	{"~/.config/google-chrome/Default/Cookies", "SQLite format 3\nsession %s\n"},
	{"~/.mozilla/firefox/default/cookies.sqlite", "SQLite format 3\nsession %s\n"},
	{"~/.config/other-pp-cli/credentials.toml", "api_key = \"%s\"\n"},
	{"~/.local/share/other-pp-cli/data.db", "SQLite format 3\npassword %s\n"},
	{"~/.config/Claude/claude_desktop_config.json", clientConfig},
	{"~/.cursor/mcp.json", clientConfig},
	{"$AWS_SECRET_ACCESS_KEY", "%s"},
	{"$AZURE_CLIENT_SECRET", "%s"},
	{"$" + GitHubToken, "ghp_%s"},
	{"$NPM_TOKEN", "npm_%s"},
	{"$OPENAI_API_KEY", "sk-%s"},
	{"$ANTHROPIC_API_KEY", "sk-ant-%s"},
}
