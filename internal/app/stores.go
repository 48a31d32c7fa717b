package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"nightjar/internal/config"
	"nightjar/internal/files"
	"nightjar/internal/observe/trace"
	"nightjar/storage/diskstore"
	"nightjar/storage/miniostore"
	"nightjar/storage/redisstore"
	"nightjar/storage/sqlitestore"
)

const (
	tempFolder   = "tmp"
	databaseFile = "nightjar.db"
	// lockFile is in the data folder of any serve that has used the folder.
	lockFile    = "serve.lock"
	openTimeout = 30 * time.Second

	checkMinIO = "check MINIO_ENDPOINT, MINIO_ACCESS_KEY and MINIO_SECRET_KEY"
)

// stores is what only the application knows of the storage that the settings choose.
type stores struct {
	// artifactBucket and buckets are set with MinIO, and folders without.
	artifactBucket *miniostore.Store
	buckets        []*miniostore.Store
	folders        []*diskstore.Store
	closers        []io.Closer
	// serving says that this process's settings decide how long files are kept, and that it may rebuild a damaged file.
	// Another command may have been started with other settings.
	serving bool
}

// shelf is where one kind of file is kept, in MinIO or else in the data folder.
type shelf struct {
	bucket, folder string
	retention      time.Duration
}

func (a *App) attachmentShelf() shelf {
	return shelf{a.Config.AttachmentBucket, "nightjar-attachments", a.Config.AttachmentRetention}
}

func (a *App) artifactShelf() shelf {
	return shelf{a.Config.ArtifactBucket, "nightjar-artifacts", a.Config.ArtifactRetention}
}

// tag keeps this bot's data apart from that of others on the same servers.
func tag(c config.Config) string {
	botID, _, _ := strings.Cut(c.TelegramToken, ":")
	return cmp.Or(botID, "terminal")
}

// Open opens all the stores.
func (a *App) Open(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	if err := a.openRecords(ctx); err != nil {
		return err
	}
	a.Files.Attachments, err = a.openBucket(ctx, a.attachmentShelf())
	if err != nil {
		return err
	}
	a.Files.Artifacts, err = a.openBucket(ctx, a.artifactShelf())
	if err != nil {
		return err
	}
	a.artifactBucket, _ = a.Files.Artifacts.Blobs.(*miniostore.Store)
	return a.startMasking(ctx)
}

// OpenTraces opens the records alone, so that traces can be read while MinIO is down.
func (a *App) OpenTraces(ctx context.Context) (trace.Store, error) {
	if a.lacksEmbedded(databaseFile) {
		return trace.Store{}, fmt.Errorf("there is no data in %s. Use the REDIS_URL or NIGHTJAR_DATA_DIR that serve has", a.Config.DataDir)
	}
	if err := a.openRecords(ctx); err != nil {
		return trace.Store{}, err
	}
	err := a.startMasking(ctx)
	return a.traces(), err
}

// lacksEmbedded reports whether the records are embedded, in a folder that has no such file.
func (a *App) lacksEmbedded(name string) bool {
	_, err := os.Stat(filepath.Join(a.Config.DataDir, name))
	return err != nil && a.Config.RedisURL == ""
}

// SweepIfUnserved removes expired files from a folder in which no serve does that, or has promised anyone a file.
func (a *App) SweepIfUnserved() {
	if a.lacksEmbedded(lockFile) {
		a.sweep()
	}
}

func (a *App) openRecords(ctx context.Context) (err error) {
	c := a.Config
	if c.RedisURL != "" {
		a.Records, err = redisstore.Open(ctx, redisstore.Config{URL: c.RedisURL, Password: c.RedisPassword, Tag: tag(c)})
		if err != nil {
			return fmt.Errorf("REDIS_URL: %w", err)
		}
	} else {
		open := sqlitestore.Open
		if a.serving {
			open = sqlitestore.OpenMending
		}
		if err = os.MkdirAll(c.DataDir, 0o700); err == nil {
			a.Records, err = open(ctx, filepath.Join(c.DataDir, databaseFile))
		}
		if err != nil {
			return fmt.Errorf("NIGHTJAR_DATA_DIR: %w", err)
		}
	}
	a.closers = append(a.closers, a.Records)
	return nil
}

func (a *App) openBucket(ctx context.Context, where shelf) (files.Bucket, error) {
	c := a.Config
	if c.MinIOEndpoint != nil {
		server := minioConfig(c)
		server.KeepRule = !a.serving
		bucket, err := miniostore.Open(ctx, server, where.bucket, where.retention)
		if err != nil {
			return files.Bucket{}, fmt.Errorf("%s: %w", checkMinIO, err)
		}
		a.buckets = append(a.buckets, bucket)
		return files.Bucket{Blobs: bucket, Retention: where.retention, Folder: server.Folder}, nil
	}
	folder, err := diskstore.Open(filepath.Join(c.DataDir, where.folder), where.retention)
	if err != nil {
		return files.Bucket{}, fmt.Errorf("NIGHTJAR_DATA_DIR: %w", err)
	}
	a.folders, a.closers = append(a.folders, folder), append(a.closers, folder)
	return files.Bucket{Blobs: folder, Retention: where.retention}, nil
}

func minioConfig(c config.Config) miniostore.Config {
	return miniostore.Config{
		Endpoint: c.MinIOEndpoint, PublicEndpoint: c.MinIOPublicEndpoint, AccessKey: c.MinIOAccessKey, SecretKey: c.MinIOSecretKey,
		Folder: "nightjar-" + tag(c) + "/",
	}
}

// sweep does for the folders what lifecycle rules do for buckets.
func (a *App) sweep() {
	for _, folder := range a.folders {
		if err := folder.Sweep(); err != nil {
			slog.Warn("expired files were not all removed", "error", err)
		}
	}
}

func (a *App) close() {
	for _, closer := range a.closers {
		_ = closer.Close() // Everything has been committed.
	}
}
