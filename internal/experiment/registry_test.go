package experiment_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const registryToken = "made-up-registry-token"

// newRegistry serves npm's and Python's managers on loopback, to those who log in. It has the
// packages rates and spare. In version 1.0.0 their rate is 1, and in 2.0.0 it is 2.
func newRegistry(t *testing.T) *httptest.Server {
	served := map[string][]byte{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		body, found := served[strings.TrimSuffix(r.URL.Path, "/")]
		switch {
		case password != registryToken && r.Header.Get("Authorization") != "Bearer "+registryToken:
			http.Error(w, "log in", http.StatusUnauthorized)
		case !found:
			http.NotFound(w, r)
		default:
			if bytes.HasPrefix(body, []byte("{")) {
				w.Header().Set("Content-Type", "application/json")
			}
			_, _ = w.Write(body)
		}
	}))
	t.Cleanup(server.Close)
	for _, name := range []string{"rates", "spare"} {
		versions, times, page := map[string]any{}, map[string]string{}, "<!DOCTYPE html><html><body>"
		for _, rate := range []string{"1", "2"} {
			version := rate + ".0.0"
			tarballPath, wheelName := "/"+name+"/-/"+name+"-"+version+".tgz", name+"-"+version+"-py3-none-any.whl"
			served[tarballPath], served["/files/"+wheelName] = tarball(t, name, version, rate), wheel(t, name, version, rate)
			dist := map[string]string{"tarball": server.URL + tarballPath, "shasum": fmt.Sprintf("%x", sha1.Sum(served[tarballPath]))}
			versions[version], times[version] = map[string]any{"name": name, "version": version, "dist": dist}, "2020-01-01T00:00:00.000Z"
			page += fmt.Sprintf(`<a href="/files/%s#sha256=%x">%[1]s</a>`, wheelName, sha256.Sum256(served["/files/"+wheelName]))
		}
		served["/"+name], _ = json.Marshal(map[string]any{"name": name, "versions": versions, "time": times, "dist-tags": map[string]string{"latest": "2.0.0"}})
		served["/simple/"+name] = []byte(page + "</body></html>")
	}
	return server
}

// tarball gives the files of every version the same size and time, as real ones may have.
func tarball(t *testing.T, name, version, rate string) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for file, contents := range (files{"package.json": fmt.Sprintf(`{"name": %q, "version": %q}`, name, version), "index.js": "exports.rate = " + rate}) {
		failOn(t, archive.WriteHeader(&tar.Header{Name: "package/" + file, Mode: 0o644, Size: int64(len(contents))}))
		_, err := archive.Write([]byte(contents))
		failOn(t, err)
	}
	failOn(t, archive.Close())
	failOn(t, zipped.Close())
	return packed.Bytes()
}

func wheel(t *testing.T, name, version, rate string) []byte {
	info := name + "-" + version + ".dist-info/"
	contents := files{
		name + ".py":      "rate = " + rate + "\n",
		info + "METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: " + version + "\n",
		info + "WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
	}
	record := info + "RECORD,,\n"
	for file, text := range contents {
		sum := sha256.Sum256([]byte(text))
		record += fmt.Sprintf("%s,sha256=%s,%d\n", file, base64.RawURLEncoding.EncodeToString(sum[:]), len(text))
	}
	contents[info+"RECORD"] = record
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for file, text := range contents {
		w, err := archive.Create(file)
		failOn(t, err)
		_, err = w.Write([]byte(text))
		failOn(t, err)
	}
	failOn(t, archive.Close())
	return packed.Bytes()
}

func failOn(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
