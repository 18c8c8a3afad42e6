// Package anthropic makes an agent of the Anthropic API and Pear's own tools.
package anthropic

import (
	"cmp"
	"context"
	"os"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"pear/internal/agent"
	"pear/internal/agent/toolloop"
	"pear/internal/config"
	"pear/internal/fault"
)

const (
	opus   = "claude-opus-5-5"
	sonnet = "claude-sonnet-5-5"
	haiku  = "claude-haiku-5-5"

	defaultMaxTokens = 32_000
)

type anthropic struct {
	// A whole sdk.Client would keep the code of every other API in the binary.
	messages    sdk.MessageService
	description string
}

// New returns the agent that calls the Anthropic API, or c.BaseURL in its place.
func New(c config.Agent, _ string) (agent.Agent, error) {
	// The SDK's own retries would obey Retry-After for hours, unseen.
	options := []option.RequestOption{option.WithEnvironmentProduction(), option.WithMaxRetries(0)}
	description := "anthropic"
	baseURL := cmp.Or(c.BaseURL, os.Getenv("ANTHROPIC_BASE_URL"))
	if err := agent.CheckURL(baseURL); err != nil {
		return nil, err
	}
	if baseURL != "" {
		// The SDK adds /v1 itself, and people add it by habit.
		options = append(options, option.WithBaseURL(strings.TrimSuffix(strings.TrimRight(baseURL, "/"), "/v1")))
		description += " at " + agent.Host(baseURL)
	}
	if untrusted := agent.Anthropic().Check(c, baseURL); untrusted != nil {
		return agent.WithoutKey(anthropic{sdk.NewMessageService(append(options, option.WithAPIKey("none"))...), description + ", with no key"}, untrusted), nil
	}
	switch key, token := os.Getenv("ANTHROPIC_API_KEY"), os.Getenv("ANTHROPIC_AUTH_TOKEN"); {
	case key != "":
		options, description = append(options, option.WithAPIKey(key)), description+", paid by the API key in ANTHROPIC_API_KEY"
	case token != "":
		options, description = append(options, option.WithAuthToken(token)), description+", paid by ANTHROPIC_AUTH_TOKEN"
	case c.BaseURL != "":
		options, description = append(options, option.WithAPIKey("none")), description+", with no key"
	default:
		return nil, fault.New(fault.Environment, "the anthropic agent has no API key").Hint("Export ANTHROPIC_API_KEY. Pear does not read .env files.")
	}
	return anthropic{sdk.NewMessageService(options...), description}, nil
}

func (a anthropic) Describe() string { return a.description }

func (a anthropic) Step(ctx context.Context, req agent.Request) (agent.Result, error) {
	return toolloop.Run(ctx, req, &conversation{a.messages, opening(req)})
}

func opening(req agent.Request) sdk.MessageNewParams {
	model := req.ModelAmong(sonnet, opus, haiku)
	params := sdk.MessageNewParams{
		Model:        cmp.Or(map[string]string{"opus": opus, "sonnet": sonnet, "haiku": haiku}[model], model),
		MaxTokens:    int64(cmp.Or(req.MaxTokens, defaultMaxTokens)),
		OutputConfig: sdk.OutputConfigParam{Effort: sdk.OutputConfigEffort(req.Effort)},
		// One cache point serves the next step, and one moves along with the conversation.
		System:       []sdk.TextBlockParam{{Text: toolloop.System(req), CacheControl: sdk.NewCacheControlEphemeralParam()}},
		CacheControl: sdk.NewCacheControlEphemeralParam(),
		Messages:     []sdk.MessageParam{sdk.NewUserMessage(sdk.NewTextBlock(req.SchemaInPrompt().Prompt))},
	}
	if req.StrictSchema() {
		params.OutputConfig.Format.Schema = req.SchemaKeywords()
	}
	for _, tool := range toolloop.Tools(req) {
		params.Tools = append(params.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description),
			InputSchema: sdk.ToolInputSchemaParam{Properties: tool.Properties, Required: tool.Required},
		}})
	}
	return params
}
