package process

import "context"

func servers(ctx context.Context, wanted func(Server) bool) []Server {
	return serversByLsof(ctx, wanted)
}
