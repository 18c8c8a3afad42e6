package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const calc = "/repos/acme/calc"

func (g *Server) addRoutes() {
	g.handle("POST /graphql", func(c call) any {
		if data := g.graphQL(c.input.Get("query").Str, c.input.Get("variables")); data != nil {
			return object{"data": data}
		}
		return nil
	})
	g.handle("GET /repos/{owner}/{name}", func(c call) any {
		return object{"full_name": c.PathValue("owner") + "/" + c.PathValue("name"), "fork": true}
	})
	g.handle("GET /repos/{owner}/{name}/branches/{branch...}", func(c call) any {
		return object{"protected": slices.Contains(strings.Fields(g.read("protected")), c.PathValue("branch"))}
	})
	g.handle("GET "+calc+"/collaborators/{login}/permission", func(c call) any {
		if login := c.PathValue("login"); login == "stranger" || login == "reader" {
			return object{"permission": "read"}
		}
		return object{"permission": "write"}
	})
	g.addPulls()
	g.addComments()
	g.addChecks()
}

func (g *Server) addPulls() {
	g.handle("POST "+calc+"/pulls", func(c call) any {
		_, name, _ := strings.Cut(c.input.Get("head_repo").Str, "/")
		pull := g.create(c.input, c.input.Get("head").Str, c.input.Get("base").Str)
		pull["headRepository"] = object{"name": name}
		return object{"html_url": pull["url"]}
	})
	g.handle("GET "+calc+"/pulls/{number}", func(c call) any {
		pull := g.pull(c.PathValue("number"))
		return object{"state": strings.ToLower(fmt.Sprint(pull["state"])), "base": object{"ref": pull["baseRefName"]}}
	})
	g.handle("PATCH "+calc+"/pulls/{number}", func(c call) any {
		pull := g.pull(c.PathValue("number"))
		if body := c.input.Get("body"); body.Exists() {
			pull["body"] = body.Str
		}
		pull["state"] = strings.ToUpper(cmp.Or(c.input.Get("state").Str, fmt.Sprint(pull["state"])))
		return pull
	})
}

// addComments takes comments on a request that is not open yet, so that a test can lay them out beforehand.
func (g *Server) addComments() {
	for _, path := range []string{"/pulls/{number}/comments", "/pulls/{number}/reviews", "/issues/{number}/comments"} {
		g.handle("GET "+calc+path, func(c call) any { return g.paged(c, g.comments(strings.TrimPrefix(c.URL.Path, calc))) })
		g.handle("POST "+calc+path, func(c call) any { return g.comment(c, strings.TrimPrefix(c.URL.Path, calc)) })
	}
	g.handle("POST "+calc+"/pulls/{number}/comments/{id}/replies", func(c call) any {
		reply := g.comment(c, "/pulls/"+c.PathValue("number")+"/comments")
		reply["in_reply_to_id"], _ = strconv.Atoi(c.PathValue("id"))
		return reply
	})
}

func (g *Server) comments(on string) []object {
	return slices.DeleteFunc(slices.Clone(g.said), func(c object) bool { return c["on"] != on })
}

func (g *Server) comment(c call, on string) object {
	id, association := len(g.said)+1, "MEMBER"
	if c.login() == "stranger" {
		association = "NONE"
	}
	comment := object{
		"id": id, "on": on, "user": object{"login": c.login()}, "author_association": association, "html_url": fmt.Sprintf("%s%s#%d", page, on, id),
		"state": map[string]string{"REQUEST_CHANGES": "CHANGES_REQUESTED", "APPROVE": "APPROVED"}[c.input.Get("event").Str],
	}
	for _, field := range []string{"body", "path", "line", "diff_hunk"} {
		comment[field] = c.input.Get(field).Value()
	}
	g.said = append(g.said, comment)
	return comment
}
