package vendorsim_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/pb33f/libopenapi"
	"github.com/pb33f/libopenapi-validator/responses"

	"msp-verify/internal/apispec"
	"msp-verify/internal/apispec/specfile"
	"msp-verify/internal/payload"
	"msp-verify/vendorsim"
)

// serveSpec takes a spec the way that a run does: it is read on the host, and reaches the simulator as JSON.
func serveSpec(tb testing.TB, path string) (api *apispec.API, session vendorsim.Session) {
	tb.Helper()
	var config vendorsim.Config
	var world *vendorsim.World
	api, err := specfile.Read(path, filepath.Dir(path))
	if err != nil {
		tb.Fatal(err)
	}
	message, err := json.Marshal(vendorsim.Config{API: api})
	if err == nil {
		err = json.Unmarshal(message, &config)
	}
	if err == nil {
		world, err = vendorsim.Start(config)
	}
	if err == nil {
		tb.Cleanup(func() { _ = world.Close() })
		session, err = world.Open(vendorsim.SessionSpec{Behaviour: vendorsim.Behaviour{Marker: "markermarkermarker", Envelope: vendorsim.EnvelopeAll, Described: true}})
	}
	if err != nil {
		tb.Fatal(err)
	}
	return api, session
}

// ask calls an operation, with an id of the right kind for each parameter of its path.
func ask(tb testing.TB, session vendorsim.Session, o *apispec.Operation) (*http.Request, *http.Response) {
	tb.Helper()
	path := o.Path
	for _, p := range o.Params {
		path = strings.ReplaceAll(path, "{"+p.Name+"}", payload.Text(apispec.ID(p.Schema, 7)))
	}
	request, err := http.NewRequest(o.Method, fmt.Sprintf("http://127.0.0.1:%d%s", session.Vendor, path), nil)
	if err != nil {
		tb.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		tb.Fatal(err)
	}
	return request, response
}

// rejected has libopenapi's validator, which shares no code with the simulator, judge the reply of each operation.
func rejected(tb testing.TB, path string) (rejections []string, operations int) {
	tb.Helper()
	api, session := serveSpec(tb, path)
	text, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	document, err := libopenapi.NewDocument(text)
	if err != nil {
		tb.Fatal(err)
	}
	model, err := document.BuildV3Model()
	if model == nil {
		tb.Fatal(err)
	}
	validator := responses.NewResponseBodyValidator(&model.Model)
	for template, item := range model.Model.Paths.PathItems.FromOldest() {
		for method := range item.GetOperations().KeysFromOldest() {
			operations++
			o := api.Find(strings.ToUpper(method), template)
			if o == nil {
				rejections = append(rejections, method+" "+template+" was not read")
				continue
			}
			request, response := ask(tb, session, o)
			if valid, problems := validator.ValidateResponseBodyWithPathItem(request, response, item, template); !valid {
				reason := problems[0].Reason
				if details := problems[0].SchemaValidationErrors; len(details) > 0 {
					reason = details[0].FieldPath + ": " + details[0].Reason
				}
				rejections = append(rejections, fmt.Sprintf("%s: %.200s", o, reason))
			}
			response.Body.Close()
		}
	}
	return rejections, operations
}

func TestRepliesFitTheirSpec(t *testing.T) {
	rejections, operations := rejected(t, "testdata/shapes.yaml")
	if len(rejections) > 0 || operations < 10 {
		t.Errorf("of %d replies, these were rejected:\n%s", operations, strings.Join(rejections, "\n"))
	}
}

const readyVar = "MSP_VERIFY_READY_SPEC"

// TestReadyInAProcessOfItsOwn is BenchmarkSpecs' child, in which no validator takes memory.
func TestReadyInAProcessOfItsOwn(t *testing.T) {
	started, path := time.Now(), os.Getenv(readyVar)
	if path == "" {
		t.Skip("only BenchmarkSpecs runs it")
	}
	api, session := serveSpec(t, path)
	_, response := ask(t, session, api.Operations[0])
	if response.Body.Close(); response.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("the first reply has status %d", response.StatusCode)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	fmt.Println(time.Since(started).Seconds(), float64(memory.Sys)/1e6)
}

// BenchmarkSpecs takes each OpenAPI file in the folder that MSP_VERIFY_BENCH_SPECS names.
func BenchmarkSpecs(b *testing.B) {
	folder := os.Getenv("MSP_VERIFY_BENCH_SPECS")
	files, err := os.ReadDir(folder)
	if err != nil {
		b.Skip("MSP_VERIFY_BENCH_SPECS names no folder of specs")
	}
	for _, file := range files {
		b.Run(file.Name(), func(b *testing.B) {
			path := filepath.Join(folder, file.Name())
			var seconds, megabytes float64
			for b.Loop() {
				child := exec.Command(os.Args[0], "-test.run=^TestReadyInAProcessOfItsOwn$")
				child.Env = append(child.Environ(), readyVar+"="+path)
				output, err := child.Output()
				if _, unread := fmt.Sscan(string(output), &seconds, &megabytes); err != nil || unread != nil {
					b.Fatalf("%v: %s", err, output)
				}
			}
			rejections, operations := rejected(b, path)
			for _, rejection := range rejections {
				b.Log(rejection)
			}
			b.ReportMetric(seconds, "s-until-ready")
			b.ReportMetric(megabytes, "MB")
			b.ReportMetric(float64(operations), "operations")
			b.ReportMetric(100*float64(operations-len(rejections))/float64(operations), "%accepted")
		})
	}
}
