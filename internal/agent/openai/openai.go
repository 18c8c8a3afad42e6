// Package openai makes an agent of Pear's own tools and either OpenAI's Responses
// API or any Chat Completions endpoint, local servers included.
package openai

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"strings"
	"time"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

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
	chat      sdk.ChatCompletionService
	responses responses.ResponseService
	models    sdk.ModelService
	host      string
	official  bool
	hasKey    bool
}

// New returns the agent that calls the OpenAI API, or c.BaseURL in its place.
func New(c config.Agent, _ string) (agent.Agent, error) {
	baseURL, key := cmp.Or(c.BaseURL, os.Getenv("OPENAI_BASE_URL"), officialURL), os.Getenv("OPENAI_API_KEY")
	if err := agent.CheckURL(baseURL); err != nil {
		return nil, err
	}
	untrusted := agent.OpenAI().Check(c, baseURL)
	if untrusted != nil {
		key = ""
	}
	if u, _ := url.Parse(baseURL); u.Path == "" || u.Path == "/" {
		baseURL = u.JoinPath("v1").String()
	}
	o := openai{host: agent.Host(baseURL), official: agent.Host(baseURL) == agent.Host(officialURL), hasKey: key != ""}
	if o.official && os.Getenv("OPENAI_API_KEY") == "" {
		return nil, fault.New(fault.Environment, "the openai agent has no API key").
			Hint("Export OPENAI_API_KEY, or set agent.base_url to a local server. Pear does not read .env files.")
	}
	// Services, not a whole client, which would send any server the OPENAI_* account headers.
	options := []option.RequestOption{option.WithBaseURL(baseURL), option.WithAPIKey(cmp.Or(key, "none")), option.WithMaxRetries(0)}
	o.chat, o.responses, o.models = sdk.NewChatCompletionService(options...), responses.NewResponseService(options...), sdk.NewModelService(options...)
	if untrusted != nil {
		return agent.WithoutKey(o, untrusted), nil
	}
	return o, nil
}

func (o openai) Describe() string {
	if o.hasKey {
		return "openai at " + o.host + ", paid by the API key in OPENAI_API_KEY"
	}
	return "openai at " + o.host + ", with no key"
}

func (o openai) Step(ctx context.Context, req agent.Request) (agent.Result, error) {
	if o.official { // Its models take no tools over Chat Completions.
		return toolloop.Run(ctx, req, newExchange(o.responses, req, req.ModelAmong(strong, strong, cheap)))
	}
	model := req.ModelAmong("", "", "")
	if model == "" {
		model = o.servedModel(ctx)
	}
	result, err := toolloop.Run(ctx, req, newChat(o.chat, req, model))
	if err != nil && result.Usage.APICalls == 0 && strings.Contains(err.Error(), "v1/responses") { // A gateway to those models passes on their refusal.
		return toolloop.Run(ctx, req, newExchange(o.responses, req, model))
	}
	return result, err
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

func parameters(tool toolloop.Tool) map[string]any {
	return map[string]any{"type": "object", "properties": tool.Properties, "required": tool.Required}
}

// usageOf reads one call's usage, whose fields the two APIs name differently.
func usageOf(usage gjson.Result, input, output string) agent.Usage {
	read, written := usage.Get(input+"_details.cached_tokens").Int(), usage.Get(input+"_details.cache_write_tokens").Int()
	return agent.Usage{
		Input: max(0, usage.Get(input).Int()-read-written), Output: usage.Get(output).Int(), CacheRead: read, CacheWrite: written,
		APICalls: 1, CostUSD: agent.Dollars(usage.Get("cost")), // Routers add it.
	}
}
