package main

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

	"golang.org/x/sync/semaphore"

	"nightjar/internal/config"
	"nightjar/internal/files"
	"nightjar/internal/logs"
	"nightjar/storage"
	"nightjar/storage/diskstore"
	"nightjar/storage/miniostore"
	"nightjar/storage/redisstore"
	"nightjar/storage/sqlitestore"
)

const (
	attachmentBucket = "nightjar-attachments"
	artifactBucket   = "nightjar-artifacts"
	databaseFile     = "nightjar.db"
	// lockFile is in the data folder of any serve that has used the folder.
	lockFile    = "serve.lock"
	openTimeout = 30 * time.Second

	checkMinIO = "check MINIO_ENDPOINT, MINIO_ACCESS_KEY and MINIO_SECRET_KEY"
)

// stores is the storage that the settings choose.
type stores struct {
	records storage.Records
	files   *files.Store
	// artifactBucket is set with MinIO, and folders without.
	artifactBucket *miniostore.Store
	folders        []*diskstore.Store
	closers        []io.Closer
	// serving says that this process's settings decide how long files are kept.
	// Another command may have been started with other settings.
	serving bool
}

func newStores(c config.Config) *stores {
	return &stores{files: &files.Store{LogOptions: logs.Options{MaxUnpacked: c.MaxUnpacked}, Jobs: semaphore.NewWeighted(int64(c.MaxLogJobs))}}
}

func (s *stores) open(ctx context.Context, c config.Config) error {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	err := s.openRecords(ctx, c)
	if err == nil {
		s.files.Attachments, err = s.openBucket(ctx, c, attachmentBucket, c.AttachmentRetention)
	}
	if err == nil {
		s.files.Artifacts, err = s.openBucket(ctx, c, artifactBucket, c.ArtifactRetention)
		s.artifactBucket, _ = s.files.Artifacts.Blobs.(*miniostore.Store)
	}
	return err
}

func (s *stores) openRecords(ctx context.Context, c config.Config) (err error) {
	if c.RedisURL != "" {
		botID, _, _ := strings.Cut(c.TelegramToken, ":")
		s.records, err = redisstore.Open(ctx, redisstore.Config{URL: c.RedisURL, Password: c.RedisPassword, Tag: cmp.Or(botID, "terminal")})
		if err != nil {
			return fmt.Errorf("REDIS_URL: %w", err)
		}
	} else {
		if err = os.MkdirAll(c.DataDir, 0o700); err == nil {
			s.records, err = sqlitestore.Open(ctx, filepath.Join(c.DataDir, databaseFile))
		}
		if err != nil {
			return fmt.Errorf("NIGHTJAR_DATA_DIR: %w", err)
		}
	}
	s.closers = append(s.closers, s.records)
	return nil
}

func (s *stores) openBucket(ctx context.Context, c config.Config, name string, retention time.Duration) (files.Bucket, error) {
	if c.MinIOEndpoint != nil {
		server := minioConfig(c)
		server.KeepRule = !s.serving
		bucket, err := miniostore.Open(ctx, server, name, retention)
		if err != nil {
			return files.Bucket{}, fmt.Errorf("%s: %w", checkMinIO, err)
		}
		return files.Bucket{Blobs: bucket, Retention: retention}, nil
	}
	folder, err := diskstore.Open(filepath.Join(c.DataDir, name), retention)
	if err != nil {
		return files.Bucket{}, fmt.Errorf("NIGHTJAR_DATA_DIR: %w", err)
	}
	s.folders, s.closers = append(s.folders, folder), append(s.closers, folder)
	return files.Bucket{Blobs: folder, Retention: retention}, nil
}

func minioConfig(c config.Config) miniostore.Config {
	return miniostore.Config{Endpoint: c.MinIOEndpoint, PublicEndpoint: c.MinIOPublicEndpoint, AccessKey: c.MinIOAccessKey, SecretKey: c.MinIOSecretKey}
}

// sweep does for the folders what lifecycle rules do for buckets.
func (s *stores) sweep() {
	for _, folder := range s.folders {
		if err := folder.Sweep(); err != nil {
			slog.Warn("expired files were not all removed", "error", err)
		}
	}
}

func (s *stores) close() {
	for _, closer := range s.closers {
		_ = closer.Close() // Everything has been committed.
	}
}
