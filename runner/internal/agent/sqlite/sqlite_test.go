package sqlite

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// script has the real SQLite overwrite and delete rows, and leave without a checkpoint.
const script = `
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("pragma secure_delete=off; pragma wal_autocheckpoint=0; pragma journal_mode=%s;" % sys.argv[2] +
    "create table a(id integer primary key, body); create table b(id primary key, body) without rowid")
for table in "ab":
    for word in ("old", "kept"):
        db.execute("begin")
        for n in range(300 if word == "old" else 200):
            db.execute("replace into %s values(?, ?)" % table, (n, "x" * (n * 61 % 9000) + "%s-%s-%03d" % (word, table, n)))
        db.execute("commit")
    db.execute("delete from %s where id >= 200" % table)
os._exit(0)
`

func written(t *testing.T, journal string) (file, log []byte) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data.db")
	if output, err := exec.Command("python3", "-c", script, path, journal).CombinedOutput(); err != nil {
		t.Fatalf("python3 with sqlite3: %v\n%s", err, output)
	}
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	log, _ = os.ReadFile(path + "-wal") // only one mode has it
	return file, log
}

func TestRowsAreThoseThatAQueryWouldFind(t *testing.T) {
	for _, journal := range []string{"delete", "wal"} {
		file, log := written(t, journal)
		rows := bytes.Join(Rows(file, log), []byte{0})
		if !Is(file) || !bytes.Contains(append(file, log...), []byte("old-")) || bytes.Contains(rows, []byte("old-")) {
			t.Errorf("%s: what was overwritten must be in the bytes, and not in the rows", journal)
		}
		for n := range 400 {
			if want := fmt.Sprintf("kept-%c-%03d", 'a'+n/200, n%200); !bytes.Contains(rows, []byte(want)) {
				t.Errorf("%s: %s is missing", journal, want)
			}
		}
	}
}

func TestADamagedFileYieldsNoMoreThanItsSizeAllows(t *testing.T) {
	sound, _ := written(t, "delete")
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		file := bytes.Clone(sound[:fileHeader+random.IntN(200_000)])
		for range 2000 {
			file[random.IntN(len(file))] = byte(random.IntN(256))
		}
		if size := len(bytes.Join(Rows(file, file), nil)); size > 6*len(file) {
			t.Fatalf("%d bytes became %d", len(file), size)
		}
	}
}
