package openai

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"pear/internal/agent"
	"pear/internal/agent/modeltest"
	"pear/internal/config"
)

// stepAtOpenAI takes a step with a server on loopback in the place of OpenAI's own.
func stepAtOpenAI(t *testing.T, url string, req agent.Request) (agent.Result, error) {
	modeltest.Setenv(t, nil)
	found, err := New(config.Agent{BaseURL: url}, "")
	if err != nil {
		t.Fatal(err)
	}
	o := found.(openai)
	o.official = true
	req.Dir, req.Observe = t.TempDir(), func(agent.Activity) {}
	return o.Step(t.Context(), req)
}

func TestDefaultModelsGoThroughResponses(t *testing.T) {
	const schema = `{"type":"object","properties":{"z":{"type":"string"},"a":{"type":"string"}},"required":["z","a"],"additionalProperties":false}`
	for class, want := range map[string]string{"": strong, agent.Cheap: cheap} {
		model := modeltest.Start(t, func(modeltest.Request) modeltest.Reply {
			return modeltest.Reply{Calls: []modeltest.Call{{Name: "list", Input: "{}"}}, JSON: `{"z":"","a":""}`}
		})
		result, err := stepAtOpenAI(t, model.URL, agent.Request{Model: class, Effort: "low", MaxTokens: 500, Schema: json.RawMessage(schema)})
		if err != nil || result.Text != `{"z":"","a":""}` || result.Usage != modeltest.PerCall().Plus(modeltest.PerCall()) {
			t.Fatalf("got %+v, %v", result, err)
		}
		got := model.Requests()[1].Body.Get("[model,store,reasoning.effort,max_output_tokens,text.format.strict,text.format.schema.properties.@keys,tools.0.strict,input.#.type]").Raw
		if got != `["`+want+`",false,"low",500,true,["z","a"],false,["reasoning","function_call","function_call_output"]]` {
			t.Errorf("the request has %s", got)
		}
	}
}

func TestAResponseThatEndsBadly(t *testing.T) {
	for event, want := range map[string]agent.Failure{
		`{"type":"response.created"}`: agent.Unreachable,
		`{"type":"response.failed","response":{"error":{"code":"server_error"}}}`:                                            agent.Unreachable,
		`{"type":"response.failed","response":{"error":{"code":"invalid_prompt"}}}`:                                          agent.Failed,
		`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`:                    agent.Failed,
		`{"type":"response.output_item.done","item":{"type":"message","content":[{"type":"refusal"}]}}`:                      agent.Failed,
		`{"type":"error","code":"rate_limit_exceeded","message":"Slow down."}`:                                               agent.RateLimited,
		`{"type":"error","error":{"code":"rate_limit_exceeded","message":"Request too large: Limit 3000, Requested 4000."}}`: agent.Failed,
		`{"type":"error","error":{"code":"insufficient_quota"}}`:                                                             agent.Unusable,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: %s\n\n", event)
		}))
		_, err := stepAtOpenAI(t, server.URL, agent.Request{})
		server.Close()
		if failure, ok := errors.AsType[*agent.Error](err); !ok || failure.Failure != want {
			t.Errorf("%s gave %#v, want failure %d", event, err, want)
		}
	}
}
