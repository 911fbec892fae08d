// Package sqlite finds the rows that a SQLite file holds now. A search of its bytes would also find those that were overwritten.
// It reads the pages itself (https://sqlite.org/fileformat2.html), since a driver would more than double the agent's build.
package sqlite

import (
	"bytes"
	"encoding/binary"
)

const (
	fileHeader, logHeader, frameHeader = 100, 32, 24
	// The first byte of a page of a tree.
	indexInterior, indexLeaf, tableLeaf = 2, 10, 13
)

// Is reports whether content is such a file.
func Is(content []byte) bool {
	return len(content) >= fileHeader && bytes.HasPrefix(content, []byte("SQLite format 3\x00"))
}

// page reads as zeros past its end, so that a damaged file needs no checks of its own.
type page []byte

func (p page) slice(at, length int) []byte {
	at = min(max(at, 0), len(p))
	return p[at : at+min(max(length, 0), len(p)-at)]
}

func (p page) number(at, length int) (n int) {
	for _, b := range p.slice(at, length) {
		n = n<<8 | int(b)
	}
	return n
}

func (p page) varint(at int) (n, next int) {
	for i, b := range p.slice(at, binary.MaxVarintLen64-1) {
		if next = at + i + 1; i == 8 {
			return n<<8 | int(b), next
		}
		if n = n<<7 | int(b&0x7f); b < 0x80 {
			break
		}
	}
	return n, next
}

// Rows gives the content of each row and index entry. log is the write-ahead log, if there is one.
func Rows(file, log []byte) (rows [][]byte) {
	size := page(file).number(16, 2)
	if size == 1 {
		size = 1 << 16
	}
	if size < 512 {
		return nil
	}
	pages := map[int]page{}
	for at := 0; at+size <= len(file); at += size {
		pages[at/size+1] = file[at : at+size]
	}
	commit(pages, log, size)
	usable := size - pages[1].number(20, 1)
	for trunk := pages[1].number(32, 4); pages[trunk] != nil; {
		free := pages[trunk]
		delete(pages, trunk)
		for i := range min(free.number(4, 4), size/4) {
			delete(pages, free.number(8+4*i, 4))
		}
		trunk = free.number(0, 4)
	}
	budget := 2 * (len(file) + len(log))
	for number, p := range pages {
		// The first page holds the schema. A page that only continues a row starts with a page number, and so with 0.
		kind, header := p.number(0, 1), 8
		if kind == indexInterior {
			header = 12
		}
		for i := 0; number > 1 && (kind == tableLeaf || kind == indexLeaf || kind == indexInterior) && i < p.number(3, 2) && budget > 0; i++ {
			row := cell(pages, p, p.number(header+2*i, 2), kind, usable)
			rows, budget = append(rows, row), budget-len(row)-1
		}
	}
	return rows
}

// commit applies the log's frames up to its last commit.
func commit(pages map[int]page, log page, size int) {
	pending := map[int]page{}
	for at := logHeader; at+frameHeader+size <= len(log) && bytes.Equal(log.slice(at+8, 8), log.slice(16, 8)); at += frameHeader + size {
		pending[log.number(at, 4)] = log.slice(at+frameHeader, size)
		if log.number(at+4, 4) == 0 {
			continue
		}
		for number, p := range pending {
			pages[number] = p
		}
		clear(pending)
	}
}

func cell(pages map[int]page, p page, at, kind, usable int) []byte {
	if kind == indexInterior {
		at += 4
	}
	length, at := p.varint(at)
	most, least := (usable-12)*64/255-23, (usable-12)*32/255-23
	if kind == tableLeaf {
		_, at = p.varint(at)
		most = usable - 35
	}
	if length <= most {
		return p.slice(at, length)
	}
	local := least + (length-least)%(usable-4)
	if local > most {
		local = least
	}
	row := bytes.Clone(p.slice(at, local))
	for next, hops := pages[p.number(at+local, 4)], 0; next != nil && len(row) < length && hops < len(pages); next, hops = pages[next.number(0, 4)], hops+1 {
		row = append(row, next.slice(4, min(usable-4, length-len(row)))...)
	}
	return row
}
