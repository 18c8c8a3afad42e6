package term

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	xterm "golang.org/x/term"
)

const (
	columnGap       = "  "
	narrowestColumn = 4
)

// Table prints rows in columns under a header, which may be nil. On a terminal
// it cuts the widest columns to fit; elsewhere it cuts nothing.
func Table(out io.Writer, header []string, rows [][]string) {
	var l look
	if file, ok := out.(*os.File); ok {
		l.color = colorful(file)
		l.width, _, _ = xterm.GetSize(int(file.Fd())) // 0 if there is none
	}
	writeLines(out, l.table(header, rows))
}

func (l look) table(header []string, rows [][]string) []string {
	if len(header) > 0 {
		rows = append([][]string{header}, rows...)
	}
	cells := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			cells[i] = append(cells[i], oneLine(cell))
		}
	}
	widths := l.columns(cells)
	lines := make([]string, len(cells))
	for i, row := range cells {
		for j, cell := range row {
			row[j] = pad(ansi.Truncate(cell, widths[j], "…"), widths[j])
		}
		lines[i] = l.cut(strings.TrimRight(strings.Join(row, columnGap), " "))
	}
	if len(header) > 0 {
		lines[0] = l.paint(bold, lines[0])
	}
	return lines
}

// columns returns the widths of a table's columns, the widest narrowed to fit.
func (l look) columns(rows [][]string) []int {
	var widths []int
	for _, row := range rows {
		for j, cell := range row {
			if j == len(widths) {
				widths = append(widths, 0)
			}
			widths[j] = max(widths[j], ansi.StringWidth(cell))
		}
	}
	if !l.rich() {
		return widths
	}
	excess := len(columnGap)*(len(widths)-1) - l.width
	for j := range widths {
		widths[j] = min(widths[j], l.width)
		excess += widths[j]
	}
	for ; excess > 0 && slices.Max(widths) > narrowestColumn; excess-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

// cut shortens a line, which may be painted, to the look's width.
func (l look) cut(line string) string {
	if !l.rich() {
		return line
	}
	return ansi.Truncate(line, l.width, "…")
}
