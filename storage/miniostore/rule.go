package miniostore

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7/pkg/lifecycle"
)

// ruleID is that of the rule for a whole bucket. A folder's has the folder's name after it.
const ruleID = "nightjar-retention"

func expiryRule(folder string, retention time.Duration) *lifecycle.Rule {
	return new(ruleFor(folder, lifecycle.ExpirationDays((retention+day-1)/day)))
}

func ruleFor(prefix string, days lifecycle.ExpirationDays) lifecycle.Rule {
	return lifecycle.Rule{
		ID: strings.TrimRight(ruleID+"-"+prefix, "-/"), Status: "Enabled",
		RuleFilter: lifecycle.Filter{Prefix: prefix}, Expiration: lifecycle.Expiration{Days: days},
	}
}

func (s *Store) isOwn(rule lifecycle.Rule) bool { return rule.ID == s.rule.ID }

func (s *Store) isInForce(rule lifecycle.Rule) bool {
	return s.isOwn(rule) && rule.Status == s.rule.Status && rule.Expiration.Days == s.rule.Expiration.Days
}

// RestoreRule sets the expiry rule again if it is gone. A bucket's rules are
// written as a whole, so of two that are added at once, one can be lost.
func (s *Store) RestoreRule(ctx context.Context) error { return s.setRule(ctx, true) }

func (s *Store) setRule(ctx context.Context, keep bool) error {
	stored, err := s.client.GetBucketLifecycle(ctx, s.bucket)
	if code(err) == "NoSuchLifecycleConfiguration" {
		stored, err = lifecycle.NewConfiguration(), nil
	}
	if err != nil {
		return err
	}
	rules, changed := s.narrowed(stored.Rules)
	if isSet := slices.ContainsFunc(rules, s.isInForce) || keep && slices.ContainsFunc(rules, s.isOwn); !isSet {
		rules, changed = append(slices.DeleteFunc(rules, s.isOwn), *s.rule), true
	}
	if !changed {
		return nil
	}
	stored.Rules = rules
	return s.client.SetBucketLifecycle(ctx, s.bucket, stored)
}

// narrowed confines a rule for the whole bucket to the files that it was set for, which
// are in no folder: their keys start with a session's id, and so with a hex digit.
func (s *Store) narrowed(rules []lifecycle.Rule) (_ []lifecycle.Rule, changed bool) {
	whole := slices.IndexFunc(rules, func(r lifecycle.Rule) bool { return r.ID == ruleID })
	if whole < 0 || s.rule.ID == ruleID {
		return rules, false
	}
	days := rules[whole].Expiration.Days
	rules = slices.Delete(rules, whole, whole+1)
	for _, digit := range "0123456789abcdef" {
		narrow := ruleFor(string(digit), days)
		rules = append(slices.DeleteFunc(rules, func(r lifecycle.Rule) bool { return r.ID == narrow.ID }), narrow)
	}
	return rules, true
}
