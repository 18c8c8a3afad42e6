package main

import "testing"

func TestWheelNames(t *testing.T) {
	for given, want := range map[[3]string]string{
		{"darwin", "arm64", "v1.2.3"}:     "pear_referee-1.2.3-py3-none-macosx_12_0_arm64.whl",
		{"linux", "arm64", "1.2.3-rc.1"}:  "pear_referee-1.2.3rc1-py3-none-manylinux_2_17_aarch64.musllinux_1_1_aarch64.whl",
		{"darwin", "amd64", "0.0.0+gab1"}: "pear_referee-0.0.0+gab1-py3-none-macosx_12_0_x86_64.whl",
		{"linux", "amd64", "1.2"}:         "refused",
		{"linux", "amd64", "1.2.3 -X a"}:  "refused",
		{"windows", "amd64", "1.2.3"}:     "refused",
	} {
		got := "refused"
		if r, err := newRelease(given[0], given[1], given[2]); err == nil {
			got = r.wheel(parts{}).name
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", given, got, want)
		}
	}
}
