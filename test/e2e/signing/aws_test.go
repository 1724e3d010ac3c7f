package signing

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"troupe/test/sandbox/sandboxtest"
)

type awsRequest struct {
	service, region, method, url, body string
	headers                            map[string]string
}

var formHeaders = map[string]string{"content-type": "application/x-www-form-urlencoded", "user-agent": "troupe/1"}

// None of these is ever sent.
var awsRequests = map[string]awsRequest{
	"form":         {"ec2", "us-east-1", "POST", "https://ec2.aws.test", "Action=DescribeInstances&Version=2016-11-15", formHeaders},
	"sts":          {"sts", "cn-north-1", "POST", "https://sts.aws.test/", "Action=AssumeRole&RoleArn=arn%3Aaws", formHeaders},
	"port":         {"ec2", "eu-west-3", "POST", "http://127.0.0.1:5000", "a=b", formHeaders},
	"IPv6":         {"ec2", "eu-west-3", "POST", "http://[::1]:5000/", "a=b", formHeaders},
	"path":         {"ec2", "us-gov-west-1", "POST", "https://aws.test/some/ec2/", "a=b", formHeaders},
	"escaped path": {"ec2", "us-east-1", "POST", "https://aws.test/two%20words/a:b~c", "a=b", formHeaders},
	"empty":        {"ec2", "us-east-1", "POST", "https://aws.test", "", formHeaders},
	"get":          {"ec2", "us-east-1", "GET", "https://aws.test", "", nil},
	"not ASCII":    {"ec2", "us-east-1", "POST", "https://aws.test", "café ☃\x00\n", nil},
	"large":        {"ec2", "us-east-1", "POST", "https://aws.test", strings.Repeat("x", 200_000), formHeaders},
	"spaces":       {"ec2", "us-east-1", "POST", "https://aws.test", "a=b", map[string]string{"z": "  a   b ", "a": "B"}},
}

func TestAWSSignatureIsByteEqualToTheSDKs(t *testing.T) {
	signer := sandboxtest.Built(t, "aws-sign")
	keys := map[string]aws.Credentials{
		"lasting":   {AccessKeyID: "lasting-id", SecretAccessKey: "a/secret+"},
		"temporary": {AccessKeyID: "temporary-id", SecretAccessKey: strings.Repeat("long", 30), SessionToken: "a/token+=="},
	}
	when := time.Date(2023, 12, 31, 23, 59, 59, 0, time.UTC)
	for kind, key := range keys {
		for name, request := range awsRequests {
			t.Run(kind+"/"+name, func(t *testing.T) {
				ours := exec.Command(signer, request.service, request.region, strconv.FormatInt(when.Unix(), 10), request.method, request.url)
				for header, value := range request.headers {
					ours.Args = append(ours.Args, header, value)
				}
				// In this zone, it is next year already.
				ours.Env = []string{"TZ=EAST-9", "AWS_ACCESS_KEY_ID=" + key.AccessKeyID,
					"AWS_SECRET_ACCESS_KEY=" + key.SecretAccessKey, "AWS_SESSION_TOKEN=" + key.SessionToken}
				ours.Stdin, ours.Stderr = strings.NewReader(request.body), t.Output()
				got, err := ours.Output()
				must(t, err)
				if want := signWithAWSSDK(t, key, request, when) + "\n"; string(got) != want {
					t.Errorf("\n got %s\nwant %s", got, want)
				}
			})
		}
	}
}

func signWithAWSSDK(t *testing.T, key aws.Credentials, given awsRequest, when time.Time) string {
	request, err := http.NewRequest(given.method, given.url, strings.NewReader(given.body))
	must(t, err)
	for header, value := range given.headers {
		request.Header.Set(header, value)
	}
	hash := sha256.Sum256([]byte(given.body))
	must(t, v4.NewSigner().SignHTTP(t.Context(), key, request, hex.EncodeToString(hash[:]), given.service, given.region, when))
	return request.Header.Get("Authorization")
}
