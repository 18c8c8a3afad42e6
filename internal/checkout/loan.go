package checkout

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pear/internal/workspace"
)

// Loan is an ignored file or folder that a checkout takes from another place than its source.
// With nothing but a name, it says that the checkout goes without.
type Loan struct {
	Name    string
	top     string // stands for "/" where it is kept
	written string // stood for "/" where it was made, which its files may name
}

// With returns the source, with some loans in place of what it has of their names.
func (s Source) With(loans ...Loan) Source {
	s.Loans = slices.Clone(s.Loans)
	for _, loan := range loans {
		s.Loans = slices.DeleteFunc(s.Loans, func(other Loan) bool { return other.Name == loan.Name })
		s.Loans = append(s.Loans, loan)
	}
	return s
}

// Path returns where the original of an ignored file is.
func (s Source) Path(name string) string {
	for _, loan := range s.Loans {
		if loan.top != "" && workspace.Within(loan.Name, name) {
			return filepath.Join(loan.top, s.Dir, name)
		}
	}
	return filepath.Join(s.Dir, name)
}

func namesOf(loans []Loan) (names []string) {
	for _, loan := range loans {
		names = append(names, loan.Name)
	}
	return names
}

// borrow makes a path the same as its loan, with a copier that is set up for the source.
func (c *Checkout) borrow(loan Loan, with *copier) error {
	if !workspace.Reachable(c.Dir, loan.Name) {
		return nil
	}
	with.from = filepath.Join(loan.top, c.ws.Root)
	if loan.top == "" || !exists(with.from, loan.Name) {
		return removeAll(filepath.Join(c.Dir, loan.Name))
	}
	here := c.counterpart("/")
	with.moves = append([]move{{loan.top, here}, {loan.written, here}}, with.moves...)
	with.tooLarge = nil
	return with.bring([]string{loan.Name}, time.Time{})
}

// lendersFile says where the checkout got each path that is not its source's.
const lendersFile = "lenders"

const nobody = "nobody"

func (c *Checkout) lenders() map[string]string {
	lenders := map[string]string{}
	data, _ := os.ReadFile(c.file(lendersFile)) // Without it, all is the source's.
	_ = json.Unmarshal(data, &lenders)
	return lenders
}

func (c *Checkout) noteLenders(lenders map[string]string) error {
	data, _ := json.Marshal(lenders) // Strings always have a JSON form.
	return os.WriteFile(c.file(lendersFile), data, 0o600)
}

func lendersOf(loans []Loan) map[string]string {
	lenders := map[string]string{}
	for _, loan := range loans {
		lenders[loan.Name] = loan.top
		if loan.top == "" {
			lenders[loan.Name] = nobody
		}
	}
	return lenders
}

// changeLenders clears the paths that are about to come from another place, since two versions of
// a package can have files with the same times. A verdict goes back and forth between the base and
// the head, so their packages are parked rather than copied each time. It returns the
// folders that it took back, each with the time when it was last the same as its original.
func (c *Checkout) changeLenders(sealed time.Time) (map[string]time.Time, error) {
	before, after := c.lenders(), lendersOf(c.source.Loans)
	if maps.Equal(before, after) {
		return nil, nil
	}
	names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(names)
	back := map[string]time.Time{}
	for _, name := range slices.Compact(names) {
		if before[name] == after[name] || !workspace.Reachable(c.Dir, name) {
			continue
		}
		if err := c.park(name, before[name], after[name], sealed); err != nil {
			return nil, err
		}
		if when, found := c.unpark(name, after[name]); found {
			back[name] = when
		}
	}
	return back, c.noteLenders(after)
}

func shortHash(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s)))[:12] }

// parking returns the folder for a path's parked copies. Each is named by its lender, and its time.
func (c *Checkout) parking(name string) string { return c.file("parked/" + shortHash(name)) }

// park takes a path out of the checkout. Of the older copies, it keeps the source's and the next lender's.
func (c *Checkout) park(name, lender, next string, sealed time.Time) error {
	dir, parking := filepath.Join(c.Dir, name), c.parking(name)
	if lender == nobody || !workspace.IsPackages(dir) || !exists(dir) {
		return removeAll(dir)
	}
	for _, parked := range children(parking, ".") {
		whose, _, _ := strings.Cut(parked, "-")
		useful := whose == shortHash("") || whose == shortHash(next)
		if useful && whose != shortHash(lender) {
			continue
		}
		if err := removeAll(filepath.Join(parking, parked)); err != nil {
			return err
		}
	}
	place := filepath.Join(parking, fmt.Sprintf("%s-%d", shortHash(lender), sealed.UnixNano()))
	if errors.Join(os.MkdirAll(parking, 0o700), os.Rename(dir, place)) != nil {
		return removeAll(dir)
	}
	return nil
}

func (c *Checkout) unpark(name, lender string) (sealed time.Time, found bool) {
	parking := c.parking(name)
	for _, parked := range children(parking, ".") {
		whose, when, _ := strings.Cut(parked, "-")
		nanoseconds, err := strconv.ParseInt(when, 10, 64)
		if whose == shortHash(lender) && err == nil {
			return time.Unix(0, nanoseconds), os.Rename(filepath.Join(parking, parked), filepath.Join(c.Dir, name)) == nil
		}
	}
	return time.Time{}, false
}

// withLentPython activates a virtual environment that the checkout has borrowed, in place of the user's.
func (c *Checkout) withLentPython(environ []string) []string {
	for _, name := range slices.Sorted(maps.Keys(c.lenders())) {
		if venv := filepath.Join(c.Dir, name); exists(venv, "pyvenv.cfg") {
			return append(environ, "VIRTUAL_ENV="+venv, "UV_PROJECT_ENVIRONMENT="+venv, prepended(environ, "PATH", filepath.Join(venv, "bin")))
		}
	}
	return environ
}

// Borrow replaces some of the checkout's packages, until the next run.
func (p *Private) Borrow(ctx context.Context, loans []Loan) error {
	lenders := p.lenders()
	maps.Copy(lenders, lendersOf(loans))
	if err := p.noteLenders(lenders); err != nil {
		return err
	}
	for _, loan := range loans {
		if err := errors.Join(p.borrow(Loan{Name: loan.Name}, p.copier(p.files)), p.borrow(loan, p.copier(p.files))); err != nil {
			return p.cannotCopy(err)
		}
	}
	return errors.Join(p.rescan(ctx), p.settle())
}

// returnLoans removes what an earlier run borrowed.
func (p *Private) returnLoans() (err error) {
	for name := range p.lenders() {
		err = errors.Join(err, p.borrow(Loan{Name: name}, p.copier(nil)))
	}
	return errors.Join(err, os.RemoveAll(p.file(lendersFile)))
}
