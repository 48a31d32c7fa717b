package miniostore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/lifecycle"
	"github.com/tidwall/gjson"

	"nightjar/storage"
)

// Inspect returns a bucket as it is, and names each of its rules that keeps files
// for the wrong time or lets anyone in, with the fix. It changes nothing, and
// returns storage.ErrNotFound if there is no such bucket.
func Inspect(ctx context.Context, config Config, bucket string, retention time.Duration) (_ *Store, faults []string, _ error) {
	client, err := config.client(config.Endpoint, "")
	if err != nil {
		return nil, nil, err
	}
	rules, err := client.GetBucketLifecycle(ctx, bucket)
	switch {
	case code(err) == "NoSuchBucket":
		return nil, nil, storage.ErrNotFound
	case code(err) == "NoSuchLifecycleConfiguration":
		rules = lifecycle.NewConfiguration()
	case err != nil:
		return nil, nil, err
	}
	s := &Store{client: client, signer: client, bucket: bucket, rule: expiryRule(config.Folder, retention)}
	days := s.rule.Expiration.Days
	enabled := slices.DeleteFunc(rules.Rules, func(r lifecycle.Rule) bool { return r.Status != "Enabled" })
	coversWholeBucket := func(r lifecycle.Rule) bool { return r.ID == ruleID && r.Expiration.Days == days }
	if !slices.ContainsFunc(enabled, s.isInForce) && !slices.ContainsFunc(enabled, coversWholeBucket) {
		faults = append(faults, fmt.Sprintf("it has no rule that expires files after %d days. Restart nightjar serve, which sets the rule", days))
	}
	for _, rule := range enabled {
		prefix := cmp.Or(rule.RuleFilter.Prefix, rule.RuleFilter.And.Prefix, rule.Prefix)
		overlaps := strings.HasPrefix(config.Folder, prefix) || strings.HasPrefix(prefix, config.Folder)
		if overlaps && !s.isOwn(rule) && rule.Expiration.Days > 0 && rule.Expiration.Days < days {
			faults = append(faults, fmt.Sprintf("its rule %q deletes files after %d days, and they are promised for %d. Remove that rule", rule.ID, rule.Expiration.Days, days))
		}
	}
	// A key that may not read the policy can still do all that Nightjar needs.
	if policy, _ := client.GetBucketPolicy(ctx, bucket); public(policy) {
		faults = append(faults, "its policy lets anyone in. Remove it, as with: mc anonymous set none ALIAS/"+bucket)
	}
	return s, faults, nil
}

func public(policy string) bool {
	return slices.ContainsFunc(gjson.Get(policy, `Statement.#(Effect=="Allow")#.Principal`).Array(), func(who gjson.Result) bool {
		return strings.Contains(who.Raw, `"*"`)
	})
}
