// Package openai makes an agent of any Chat Completions endpoint, local servers
// included, and Pear's own tools.
package openai

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"time"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"pear/internal/agent"
	"pear/internal/agent/toolloop"
	"pear/internal/config"
	"pear/internal/fault"
)

const (
	officialURL = "https://api.openai.com/v1"
	strong      = "gpt-6.1-sol"
	cheap       = "gpt-6-luna"
)

type openai struct {
	chat     sdk.ChatCompletionService
	models   sdk.ModelService
	host     string
	official bool
	hasKey   bool
}

// New returns the agent that calls the OpenAI API, or c.BaseURL in its place.
func New(c config.Agent, _ string) (agent.Agent, error) {
	baseURL, key := cmp.Or(c.BaseURL, os.Getenv("OPENAI_BASE_URL"), officialURL), os.Getenv("OPENAI_API_KEY")
	if err := agent.CheckURL(baseURL); err != nil {
		return nil, err
	}
	if u, _ := url.Parse(baseURL); u.Path == "" || u.Path == "/" {
		baseURL = u.JoinPath("v1").String()
	}
	o := openai{host: agent.Host(baseURL), official: agent.Host(baseURL) == agent.Host(officialURL), hasKey: key != ""}
	if o.official && !o.hasKey {
		return nil, fault.New(fault.Environment, "the openai agent has no API key").
			Hint("Export OPENAI_API_KEY, or set agent.base_url to a local server. Pear does not read .env files.")
	}
	// Services, not a whole client, which would send any server the OPENAI_* account headers.
	options := []option.RequestOption{option.WithBaseURL(baseURL), option.WithAPIKey(cmp.Or(key, "none")), option.WithMaxRetries(0)}
	o.chat, o.models = sdk.NewChatCompletionService(options...), sdk.NewModelService(options...)
	return o, nil
}

func (o openai) Describe() string {
	if o.hasKey {
		return "openai at " + o.host + ", paid by the API key in OPENAI_API_KEY"
	}
	return "openai at " + o.host + ", with no key"
}

func (o openai) Step(ctx context.Context, req agent.Request) (agent.Result, error) {
	params := o.opening(req)
	if o.official {
		params.Model = req.ModelAmong(strong, strong, cheap)
	} else if params.Model = req.ModelAmong("", "", ""); params.Model == "" {
		params.Model = o.servedModel(ctx)
	}
	return toolloop.Run(ctx, req, &conversation{chat: o.chat, req: req, params: params})
}

// servedModel asks a local server which model it has loaded. If it does not say,
// the step's first call will tell what is wrong.
func (o openai) servedModel(ctx context.Context) string {
	list, err := o.models.List(ctx, option.WithRequestTimeout(10*time.Second))
	if err != nil || len(list.Data) != 1 {
		return "default"
	}
	return list.Data[0].ID
}

func (o openai) opening(req agent.Request) sdk.ChatCompletionNewParams {
	system := toolloop.System(req)
	if !o.official && !req.ReadOnly {
		system += ifNoTools
	}
	params := sdk.ChatCompletionNewParams{
		Messages:        []sdk.ChatCompletionMessageParamUnion{sdk.SystemMessage(system), sdk.UserMessage(req.SchemaInPrompt().Prompt)},
		StreamOptions:   sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
		ReasoningEffort: shared.ReasoningEffort(req.Effort),
	}
	if req.Temperature != nil {
		params.Temperature = sdk.Float(*req.Temperature)
	}
	if req.MaxTokens > 0 && o.official {
		params.MaxCompletionTokens = sdk.Int(int64(req.MaxTokens))
	} else if req.MaxTokens > 0 {
		params.MaxTokens = sdk.Int(int64(req.MaxTokens))
	}
	// Local servers enforce a schema with a grammar, which rules out tool calls.
	// So it is kept for a model that has shown that it needs one.
	grammar := !o.official && req.Insist
	if grammar || o.official && req.StrictSchema() {
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "answer", Strict: sdk.Bool(req.StrictSchema()), Schema: req.Schema},
		}
	}
	if grammar {
		return params
	}
	for _, tool := range toolloop.Tools(req) {
		params.Tools = append(params.Tools, sdk.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name: tool.Name, Description: sdk.String(tool.Description),
			Parameters: shared.FunctionParameters{"type": "object", "properties": tool.Properties, "required": tool.Required},
		}))
	}
	return params
}
