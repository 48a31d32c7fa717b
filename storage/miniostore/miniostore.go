// Package miniostore keeps blobs in a MinIO or other S3 bucket.
package miniostore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/url"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/lifecycle"

	"nightjar/storage"
)

const (
	day = 24 * time.Hour
	// partSize is the smallest allowed. The library's default costs 528 MiB an upload.
	partSize = 5 << 20
	// MaxPresigned is the longest life that S3 allows a presigned link.
	MaxPresigned = 7 * day
)

// Config says where the server is.
type Config struct {
	Endpoint             *url.URL
	AccessKey, SecretKey string
	// PublicEndpoint, if set, is the server's address in presigned links.
	PublicEndpoint *url.URL
	// KeepRule leaves an expiry rule that an earlier Open set as it is.
	KeepRule bool
	// Folder, if set, is the start of the keys that the expiry rule covers, so that
	// others can keep files in the bucket for other times. It ends in a slash.
	Folder string
}

// Store is a storage.Blobs.
type Store struct {
	client *minio.Client
	signer *minio.Client
	bucket string
	// rule is the expiry rule that Open was asked for.
	rule *lifecycle.Rule
}

// Open creates the bucket if need be, and sets its expiry rule to retention,
// rounded up to whole days. Other rules of the bucket stay as they are.
func Open(ctx context.Context, config Config, bucket string, retention time.Duration) (*Store, error) {
	client, err := config.client(config.Endpoint, "")
	if err != nil {
		return nil, err
	}
	s := &Store{client: client, signer: client, bucket: bucket, rule: expiryRule(config.Folder, retention)}
	if err := s.create(ctx); err != nil {
		return nil, fmt.Errorf("create bucket %s: %w", bucket, err)
	}
	if err := s.setRule(ctx, config.KeepRule); err != nil {
		return nil, fmt.Errorf("set the retention of %s: %w", bucket, err)
	}
	if config.PublicEndpoint != nil {
		// Given the region, the signer never contacts the public address.
		region, err := client.GetBucketLocation(ctx, bucket)
		if err != nil {
			return nil, err
		}
		if s.signer, err = config.client(config.PublicEndpoint, region); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (c Config) client(endpoint *url.URL, region string) (*minio.Client, error) {
	return minio.New(endpoint.Host, &minio.Options{
		Creds:      credentials.NewStaticV4(c.AccessKey, c.SecretKey, ""),
		Secure:     endpoint.Scheme == "https",
		Region:     region,
		MaxRetries: 3,
	})
}

func (s *Store) create(ctx context.Context) error {
	// Asking first lets a key that may not create buckets use existing ones.
	if exists, err := s.client.BucketExists(ctx, s.bucket); exists || err != nil {
		return err
	}
	if err := s.client.MakeBucket(ctx, s.bucket, minio.MakeBucketOptions{}); code(err) != "BucketAlreadyOwnedByYou" {
		return err
	}
	return nil
}

// Put implements storage.Blobs.
func (s *Store) Put(ctx context.Context, key string, content io.Reader) error {
	// What fits one part goes in one request, and costs only its own size in memory.
	head, err := io.ReadAll(io.LimitReader(content, partSize))
	if err != nil {
		return err
	}
	body, size := io.Reader(bytes.NewReader(head)), int64(len(head))
	if size == partSize {
		body, size = io.MultiReader(body, wholeReader{content}), -1
	}
	_, err = s.client.PutObject(ctx, s.bucket, key, body, size, minio.PutObjectOptions{PartSize: partSize})
	return err
}

// wholeReader hides io.ErrUnexpectedEOF, which the library would take for the
// end of the content, storing a cut download as if it were whole.
type wholeReader struct{ io.Reader }

func (r wholeReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the content broke off")
	}
	return n, err
}

// Open implements storage.Blobs.
func (s *Store) Open(ctx context.Context, key string) (storage.Blob, error) {
	object, err := s.client.GetObject(ctx, s.bucket, key, minio.GetObjectOptions{})
	if err != nil {
		return nil, err
	}
	// GetObject is lazy: only Stat shows that the key is missing.
	if _, err = object.Stat(); err == nil {
		return object, nil
	}
	_ = object.Close()
	if code(err) == "NoSuchKey" {
		err = storage.ErrNotFound
	}
	return nil, fmt.Errorf("%s: %w", key, err)
}

// DeletePrefix implements storage.Blobs.
func (s *Store) DeletePrefix(ctx context.Context, prefix string) error {
	for object := range s.client.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if object.Err != nil {
			return object.Err
		}
		if err := s.client.RemoveObject(ctx, s.bucket, object.Key, minio.RemoveObjectOptions{}); err != nil {
			return err
		}
	}
	return nil
}

// Presign returns a link that downloads the blob under a name. It is a download
// because the server would show HTML with no content security policy.
func (s *Store) Presign(ctx context.Context, key, name string, life time.Duration) (string, error) {
	query := url.Values{"response-content-disposition": {mime.FormatMediaType("attachment", map[string]string{"filename": name})}}
	link, err := s.signer.PresignedGetObject(ctx, s.bucket, key, life, query)
	if err != nil {
		return "", err
	}
	return link.String(), nil
}

func code(err error) string {
	response, _ := errors.AsType[minio.ErrorResponse](err)
	return response.Code
}
