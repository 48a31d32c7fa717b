package app

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"
	"time"

	"nightjar/bot"
	"nightjar/storage"
	"nightjar/storage/miniostore"
	"nightjar/storage/redisstore"
	"nightjar/storage/sqlitestore"
)

const checkTimeout = 20 * time.Second

// warning is a finding that does not fail a check.
type warning string

func (w warning) Error() string { return string(w) }

// warned returns a warning, unless its text is empty.
func warned(text string) error {
	if text == "" {
		return nil
	}
	return warning(text)
}

// Verdict is how a check went.
type Verdict string

// The verdicts.
const (
	Passed Verdict = "ok"
	Warned Verdict = "warn"
	Failed Verdict = "FAIL"
)

// Check is one part of the set-up, tried.
type Check struct {
	Name    string
	Verdict Verdict
	// Found says what works, or what does not and how to fix it.
	Found string
}

// Checks tries each part of the set-up, until ctx ends. It neither polls nor
// changes a rule, so it is safe beside serve.
func (a *App) Checks(ctx context.Context) iter.Seq[Check] {
	type part struct {
		name  string
		limit time.Duration
		try   func(context.Context) (string, error)
	}
	c := a.Config
	parts := []part{{"telegram", checkTimeout, a.checkTelegram}}
	for _, p := range providers(c) {
		parts = append(parts, part{"model", c.Limits.Run, func(ctx context.Context) (string, error) { return a.checkModel(ctx, p) }})
	}
	if c.Image.Model != "" {
		parts = append(parts, part{"images", checkTimeout, a.checkImageModel})
	}
	parts = append(parts,
		part{"records", checkTimeout, a.checkRecords},
		part{"attachments", checkTimeout, a.checkBucket(a.attachmentShelf())},
		part{"artifacts", checkTimeout, a.checkBucket(a.artifactShelf())},
		part{"public URL", checkTimeout, a.checkPublicURL})
	for _, s := range a.sources() {
		parts = append(parts, part{"source", checkTimeout, func(ctx context.Context) (string, error) { return checkSource(ctx, s) }})
	}
	if _, isSetUp := a.searchService(); isSetUp {
		parts = append(parts, part{"search", checkTimeout, a.checkSearch})
	}
	if c.RunbookDir != "" {
		parts = append(parts, part{"runbooks", checkTimeout, a.checkRunbooks})
	}
	return func(yield func(Check) bool) {
		for _, p := range parts {
			limited, cancel := context.WithTimeout(ctx, p.limit)
			verdict, found := judge(p.try(limited))
			cancel()
			if ctx.Err() != nil || !yield(Check{p.name, verdict, a.secrets.Text(found)}) {
				return
			}
		}
	}
}

func judge(found string, err error) (Verdict, string) {
	if _, mild := errors.AsType[warning](err); mild {
		return Warned, strings.TrimPrefix(found+"; "+err.Error(), "; ")
	} else if err != nil {
		return Failed, err.Error()
	}
	return Passed, found
}

func (a *App) checkTelegram(ctx context.Context) (string, error) {
	if err := needToken(a.Config); err != nil {
		return "", err
	}
	telegram, err := bot.New(ctx, bot.Config{Token: a.Config.TelegramToken, APIURL: urlText(a.Config.TelegramAPIURL)})
	if errors.Is(err, bot.ErrToken) {
		return "", errToken
	} else if err != nil {
		return "", fmt.Errorf("%w. Check the network and TELEGRAM_API_URL, or set HTTPS_PROXY where Telegram is blocked", err)
	}
	return "the token is @" + telegram.Username() + "'s", nil
}

func (a *App) checkRecords(ctx context.Context) (string, error) {
	name, fix := "Redis", "Check that Redis runs, and REDIS_URL and NIGHTJAR_REDIS_PASSWORD"
	if a.Config.RedisURL == "" {
		name, fix = "SQLite in "+a.Config.DataDir, checkFolder
	}
	err := a.openRecords(ctx)
	if err == nil {
		err = storage.Probe(ctx, a.Records)
	}
	if file, embedded := a.Records.(*sqlitestore.Store); embedded && err == nil {
		err = file.Check(ctx)
	}
	switch {
	case errors.Is(err, redisstore.ErrRights):
		return "", err
	case errors.Is(err, storage.ErrDamaged):
		return "", fmt.Errorf("%w. serve rebuilds the file, and a chat that lost data is told. Restore a backup, or see \"Damaged data\" in docs/operations.md", err)
	case err != nil:
		return "", fmt.Errorf("%w. %s", err, fix)
	}
	found := name + " takes writes"
	switch risks, err := a.redisRisks(ctx); {
	case errors.Is(err, redisstore.ErrRights):
		return found, warning(noInfoWarning)
	case err != nil:
		return found, warning("it did not say whether it persists. See that it has appendonly yes and maxmemory-policy noeviction")
	case len(risks) > 0:
		return "", errors.New(strings.Join(risks, ". "))
	case a.Config.RedisURL != "":
		found += ", has an append-only file and evicts nothing"
	}
	return found, warned(replicaWarning(a.Config))
}

const checkFolder = "Set NIGHTJAR_DATA_DIR to a folder that this user can write to, on a disk with room"

func (a *App) checkBucket(where shelf) func(context.Context) (string, error) {
	name := where.bucket
	if a.Config.MinIOEndpoint == nil {
		name = where.folder
	}
	return func(ctx context.Context) (string, error) {
		blobs, faults, err := a.inspect(ctx, where)
		if err == nil {
			err = roundTrip(ctx, blobs)
		}
		switch {
		case err != nil && a.Config.MinIOEndpoint == nil:
			return "", fmt.Errorf("%w. %s", err, checkFolder)
		case err != nil:
			return "", fmt.Errorf("%s: %w. See that MinIO runs and has room, and %s", name, err, checkMinIO)
		case len(faults) > 0:
			return "", fmt.Errorf("%s: %s", name, strings.Join(faults, "; "))
		}
		return fmt.Sprintf("%s takes files, and keeps them for %.4g days", name, where.retention.Hours()/24), nil
	}
}

// inspect leaves a bucket that exists as it is, and makes one that does not as serve would.
func (a *App) inspect(ctx context.Context, where shelf) (storage.Blobs, []string, error) {
	if a.Config.MinIOEndpoint != nil {
		if bucket, faults, err := miniostore.Inspect(ctx, minioConfig(a.Config), where.bucket, where.retention); !errors.Is(err, storage.ErrNotFound) {
			return bucket, faults, err
		}
	}
	bucket, err := a.openBucket(ctx, where)
	return bucket.Blobs, nil, err
}

func roundTrip(ctx context.Context, blobs storage.Blobs) error {
	key := "doctor-" + rand.Text()
	if err := blobs.Put(ctx, key, strings.NewReader(key)); err != nil {
		return err
	}
	blob, err := blobs.Open(ctx, key)
	if err == nil {
		_, err = io.Copy(io.Discard, blob)
		_ = blob.Close() // It was only read.
	}
	return errors.Join(err, blobs.DeletePrefix(ctx, key))
}

func (a *App) checkPublicURL(ctx context.Context) (string, error) {
	c := a.Config
	if c.PublicURL == nil {
		return "", warned(linkWarning(c))
	}
	address := c.PublicURL.JoinPath("healthz")
	if err := expectHealth(ctx, address.String()); err != nil {
		return "", fmt.Errorf("%w. Start nightjar serve, and have NIGHTJAR_PUBLIC_URL lead to %s", err, c.HTTPAddr)
	}
	return address.Redacted() + " answers", warned(linkWarning(c))
}

func expectHealth(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	start, err := io.ReadAll(io.LimitReader(response.Body, int64(len(healthy))))
	if err == nil && (response.StatusCode != http.StatusOK || string(start) != healthy) {
		err = fmt.Errorf("what answers at %s is not Nightjar (HTTP %d)", request.URL.Redacted(), response.StatusCode)
	}
	return err
}
